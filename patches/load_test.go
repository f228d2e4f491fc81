package patches

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const userPatch = `title = "Größe"
symptoms = ['too small']
[[file]]
path = "a.h"
when = { cuda = ">=12" }
edit = [{ find = "a", replace = "b" }]
append = '''
int c;
'''
`

func loadUserPatch(t *testing.T, text string) (*Kind, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	catalogue, err := Load(dir)
	return catalogue.Find("mine"), err
}

func TestPatchesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(userPatch, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, text := range map[string]string{"clean": userPatch, "CRLF": crlf, "BOM": "\uFEFF" + userPatch, "UTF-16": utf16} {
		if kind, err := loadUserPatch(t, text); err != nil || kind.Title != "Größe" || kind.Files[0].Append != "int c;\n" {
			t.Errorf("%s: got %+v, %v", name, kind, err)
		}
	}
}

func TestPatchesPastTheLimitsAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"larger than the limit of 1 MiB": userPatch + strings.Repeat("#", MaxFileSize),
		"line 1":                         "title = " + strings.Repeat("[", MaxFileSize/2),
	} {
		if _, err := loadUserPatch(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(userPatch)
	f.Fuzz(func(t *testing.T, text string) {
		kind, err := Parse("fuzzed", "fuzzed", text)
		if err != nil {
			return
		}
		changed, _, _ := Apply(Catalogue{kind}, Facts{}, TreeOf(map[string]string{"a.h": "a"}))
		for name := range changed {
			if !filepath.IsLocal(name) {
				t.Errorf("a valid patch writes to %q", name)
			}
		}
	})
}
