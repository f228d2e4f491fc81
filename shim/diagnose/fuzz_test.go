package diagnose

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"nvshim/patches"
)

// FuzzLog checks that any log gives printable evidence on a line that exists.
func FuzzLog(f *testing.F) {
	f.Add(sampleLog)
	f.Add("10:11:12 \x1b[1m\x1b]8;;x\a[01m[K3>a.cu(1): error : identifier \\\"cudaHandle\\\" is\r\nundefined\\n [a.vcxproj]")
	f.Add("\xff\xfeE\x001\x002\x003\x004\x00\r\x00")
	f.Fuzz(func(t *testing.T, log string) {
		for _, found := range must(Log(strings.NewReader(log), kinds())) {
			lines := 1 + strings.Count(log, "\n") + strings.Count(log, "\r")
			if found.Line < 1 || found.Line > int64(lines) || found.Evidence == "" ||
				!utf8.ValidString(found.Evidence) || strings.ContainsFunc(found.Evidence, unicode.IsControl) {
				t.Fatalf("%+v", found)
			}
		}
	})
}

// FuzzWords checks that the search for words never hides a match.
func FuzzWords(f *testing.F) {
	f.Add(`identifier "u?int(8|16)_t" is +undefined`, `a: identifier "uint8_t" is  undefined`)
	f.Add(`(?i)header.*(missing|gone\w+)|[a-c]{2}second$`, "abSECOND")
	f.Add(`(word)+ [^,]* (ones|more){1,2}\b`, "wordword x ones")
	f.Fuzz(func(t *testing.T, symptom, line string) {
		pattern, err := regexp.Compile(symptom)
		plain := !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("[|", r) })
		if err != nil || !plain || len(line) > Reach/2 || pattern.MatchString("") || strings.Contains(line, `\`) {
			return
		}
		found := must(Log(strings.NewReader(line), patches.Catalogue{{Symptoms: []string{symptom}}}))
		if pattern.MatchString(line) && len(found) == 0 {
			t.Fatalf("missed %s in %q", symptom, line)
		}
	})
}
