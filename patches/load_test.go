package patches

import (
	"os"
	"path/filepath"
	"reflect"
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

// Users keep their patch files, so one with every key of the first release must always mean the same.
func TestPatchesOfTheFirstReleaseStillLoad(t *testing.T) {
	catalogue, err := loadDir("../testdata/stored/e05e6bd")
	if err != nil || len(catalogue) != 2 {
		t.Fatalf("read %d patches: %v", len(catalogue), err)
	}
	for _, kind := range catalogue {
		if err := kind.CheckExamples(); err != nil || len(kind.Examples) == 0 {
			t.Errorf("%s: %d examples, %v", kind.ID, len(kind.Examples), err)
		}
	}
	want := Retry{
		Symptoms: []string{"needs a newer standard"}, When: Condition{Arch: "<8.0", Tool: "nvcc"},
		Define: []string{"A=1"}, Undefine: []string{"B"}, Include: []string{"cstdint"}, Search: []string{"extra"},
		Flags: []string{"-lm"}, Drop: []string{"-lold"}, Std: 17, Action: OtherHost, Quiet: true, Reuse: true,
	}
	if got := catalogue.Find("project").Retries[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestUndeclaredNamesMatchEachCompilersWords(t *testing.T) {
	kind, err := loadUserPatch(t, "title = 't'\nundeclared = ['warp_?size', 'geo::flat::(dot|cross)']")
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{
		`k.cu(3): error: identifier "warp_size" is undefined`:                 true,
		`k.cc:3:1: error: 'warpsize' was not declared in this scope`:          true,
		`k.cc:3:1: error: use of undeclared identifier 'warp_size'`:           true,
		`k.cc(3): error C3861: 'warp_size': identifier not found`:             true,
		`k.cu(3): error: namespace "geo::flat" has no member "dot"`:           true,
		`k.cc:3:1: error: 'cross' is not a member of 'geo::flat'`:             true,
		`k.cc:3:1: error: 'geo::flat::dot' has not been declared`:             true,
		`k.cc:3:1: error: no member named 'dot' in namespace 'geo::flat'`:     true,
		`k.cu(3): error: identifier "my_warp_size" is undefined`:              false,
		`k.cu(3): error: identifier "dot" is undefined`:                       false,
		`k.cc:3:1: error: 'cross' is not a member of 'geo'`:                   false,
		`k.cc:3:1: error: too few arguments to function 'int warp_size(int)'`: false,
	} {
		if _, got := Evidence(kind.Symptoms, []string{line}); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
	for _, name := range []string{"", "std::", "a)(b", "std::a|std::b"} {
		if _, err := loadUserPatch(t, "title = 't'\nundeclared = ['"+name+"']"); err == nil || !strings.Contains(err.Error(), "undeclared:") {
			t.Errorf("%q: got %v", name, err)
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
