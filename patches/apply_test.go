package patches_test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nvshim/patches"
)

type folder = map[string]string

func kindOf(t rapid.TB, body string) *patches.Kind {
	t.Helper()
	kind, err := patches.Parse("test", "test.toml", "title = 'test'\n"+body)
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

// patch returns the whole folder after the kinds, and their results.
func patch(t rapid.TB, before folder, kinds ...*patches.Kind) (folder, []patches.Result) {
	t.Helper()
	changed, results, err := patches.Apply(kinds, patches.Facts{OS: "linux"}, patches.TreeOf(before))
	if err != nil {
		t.Fatal(err)
	}
	after := maps.Clone(before)
	maps.Copy(after, changed)
	return after, results
}

func TestApplyToOneFile(t *testing.T) {
	const rename = "edit = [{ find = 'old(x)', replace = 'new(x)' }]\n"
	for _, test := range []struct {
		name, file, before string
		outcome            patches.Outcome
		after              string // when the patch applies
	}{
		{"every place", rename, "old(x); old ( x );", patches.Applied, "new(x); new(x);"},
		{"not in comments or strings", rename, `/* old(x) */ "old(x)" old(x)`, patches.Applied, `/* old(x) */ "old(x)" new(x)`},
		{"across lines", rename, "old( // why\r\nx\n);", patches.Applied, "new(x)\r\n\n;"},
		{"inside a macro", rename, "#define A old(\\\nx) + 1\n", patches.Applied, "#define A new(x)\\\n + 1\n"},
		{"before and after", "edit = [{ find = 'f()', before = 'int', after = 'const' }]", "f( );", patches.Applied, "int f( ) const;"},
		{"only where it is not yet made", "edit = [{ find = 'f', after = 'g' }]", "f g; f;", patches.Applied, "f g; f g;"},
		{"removal", "edit = [{ find = 'b', replace = '' }]", "a b c", patches.Applied, "a  c"},
		{"an edit sees the one before", "edit = [{ find = 'a', after = 'b' }, { find = 'b', after = 'c' }]", "a", patches.Applied, "a b c"},
		{"prepend", "prepend = 'top'", "a\r\n", patches.Applied, "top\r\n#line 1\r\na\r\n"},
		{"append", `append = "x\ny\n"`, "a\r\nb", patches.Applied, "a\r\nb\r\nx\r\ny\r\n"},
		{"append after a backslash", "append = 'x'", "#define A \\\n", patches.Applied, "#define A \\\n\nx\n"},
		{"byte order mark", "prepend = 'top'", "\ufeffa", patches.Applied, "top\n#line 1\na"},
		{"UTF-16", "edit = [{ find = 'a', replace = 'b' }]", "\xff\xfea\x00\r\x00\n\x00", patches.Applied, "b\r\n"},
		{"Latin-1 stays as it is", rename, "// \xe9\nold(x)", patches.Applied, "// \xe9\nnew(x)"},
		{"made already", rename, "new(x)", patches.AlreadyFixed, ""},
		{"fixed upstream", rename + "fixed = 'CURED'", "CURED old(x)", patches.AlreadyFixed, ""},
		{"create finds a file", "create = 'b'", "a", patches.AlreadyFixed, ""},
		{"lacks the defect", rename + "needs = 'DEFECT'", "old(x)", patches.NotApplicable, ""},
		{"other facts", rename + "when = { os = 'windows' }", "old(x)", patches.NotApplicable, ""},
		{"no optional edit fits", "append = 'x'\nedit = [{ find = 'b', after = 'c', optional = true }]", "a", patches.NotApplicable, ""},
		{"anchor missing", rename + "append = 'x'", "old(y)", patches.Mismatch, ""},
		{"unsafe", rename + "unsafe = ['asm']", "asm(); old(x)", patches.Mismatch, ""},
		{"unsafe only in a comment", rename + "unsafe = ['asm']", "old(x) // asm", patches.Applied, "new(x) // asm"},
	} {
		t.Run(test.name, func(t *testing.T) {
			after, results := patch(t, folder{"a.h": test.before}, kindOf(t, "[[file]]\npath = 'a.h'\n"+test.file))
			want := test.before
			if test.outcome == patches.Applied {
				want = test.after
			}
			if results[0].Outcome != test.outcome || after["a.h"] != want {
				t.Errorf("got %s and %q, want %s and %q", results[0].Outcome, after["a.h"], test.outcome, want)
			}
		})
	}
}

func TestKindsApplyInTurnAndEachWholeOrNotAtAll(t *testing.T) {
	after, results := patch(t, folder{"a.h": "one", "b.c": "one", "sub/c.h": "one"},
		kindOf(t, "file = [{ path = 'new.h', create = 'one' }]"),
		kindOf(t, "file = [{ path = 'a.h', append = 'x' }, { path = 'b.c', edit = [{ find = 'two', after = 'x' }] }]"),
		kindOf(t, "file = [{ path = '*.h', edit = [{ find = 'one', replace = 'two' }] }]"),
		kindOf(t, "file = [{ path = 'absent.h', append = 'x' }]"))
	if want := (folder{"a.h": "two", "b.c": "one", "sub/c.h": "one", "new.h": "two"}); !maps.Equal(after, want) {
		t.Errorf("got %q, want %q", after, want)
	}
	for i, want := range []patches.Outcome{patches.Applied, patches.Mismatch, patches.Applied, patches.NotApplicable} {
		if results[i].Outcome != want {
			t.Errorf("kind %d: got %s, want %s", i, results[i].Outcome, want)
		}
	}
	if want := `b.c has no "two"`; results[1].Detail != want {
		t.Errorf("got %q, want %q", results[1].Detail, want)
	}
}

func TestUnreadableFileIsAnError(t *testing.T) {
	tree := patches.Tree{Names: []string{"a.h"}, Read: func(string) ([]byte, error) { return nil, fs.ErrPermission }}
	kinds := patches.Catalogue{kindOf(t, "file = [{ path = 'a.h', append = 'x' }]")}
	if _, _, err := patches.Apply(kinds, patches.Facts{}, tree); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestCheckExamples(t *testing.T) {
	const file = "file = [{ path = 'a.h', edit = [{ find = 'a', replace = 'b' }] }]\n"
	for example, holds := range map[string]bool{
		"before = 'a;', after = 'b;'": true,
		"before = 'a;', after = 'c;'": false,
		"before = 'c;', after = 'c;'": false,
	} {
		if err := kindOf(t, file+"example = [{ path = 'a.h', "+example+" }]").CheckExamples(); (err == nil) != holds {
			t.Errorf("%s: got %v", example, err)
		}
	}
}

const (
	everyEdit = `
[[file]]
path = "*.h"
edit = [
  { find = "old(x)", replace = "renamed(x, 0)" },
  { find = "int f", before = "static", optional = true },
  { find = "g()", after = "noexcept", optional = true },
  { find = "gone;", replace = "" },
]
`
	everyChange = everyEdit + "prepend = '#include <top>'\nappend = '#include <end>'\n"
)

// source draws C-like text in which the anchors of everyEdit stand among comments and line breaks.
func source(t *rapid.T, lineEnds ...string) string {
	gap := rapid.Custom(func(t *rapid.T) string {
		gap := rapid.SampledFrom([]string{" ", "\t", "\n", " \\\n", " /* old(x)\n*/ ", " // é g()\n"}).Draw(t, "gap")
		return strings.ReplaceAll(gap, "\n", rapid.SampledFrom(lineEnds).Draw(t, "line end"))
	})
	phrases := rapid.SliceOf(rapid.SampledFrom([]string{"old ( x )", "int f", "static int f", "g ( )", "gone ;", `"g()"`, "mark"}))
	var text strings.Builder
	for word := range strings.FieldsSeq("old ( x ) " + strings.Join(phrases.Draw(t, "phrases"), " ")) {
		text.WriteString(word + gap.Draw(t, "gap"))
	}
	return text.String()
}

// checkSeeded checks the same cases on every run, unless -rapid.seed asks for others.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func TestEditsKeepLineNumbersAndLineEnds(t *testing.T) {
	landmarks := regexp.MustCompile(`mark|\\?\r?\n`)
	checkSeeded(t, func(t *rapid.T) {
		before := source(t, "\n", "\r\n")
		after, _ := patch(t, folder{"a.h": before}, kindOf(t, everyEdit))
		got := after["a.h"]
		if patches.Contains(got, "old(x)") || !slices.Equal(landmarks.FindAllString(got, -1), landmarks.FindAllString(before, -1)) {
			t.Fatalf("%q became %q", before, got)
		}
	})
}

func TestApplyingTwiceEqualsApplyingOnce(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		kind := kindOf(t, everyChange)
		once, first := patch(t, folder{"a.h": source(t, "\n", "\r\n")}, kind)
		twice, second := patch(t, once, kind)
		if !maps.Equal(once, twice) || first[0].Outcome != patches.Applied || second[0].Outcome != patches.AlreadyFixed {
			t.Fatalf("once: %s %q; twice: %s %q", first[0].Outcome, once, second[0].Outcome, twice)
		}
	})
}

func TestMismatchChangesNoFile(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		before := folder{"a.h": source(t, "\n"), "b.h": source(t, "\n"), "c.h": source(t, "\n")}
		drifted := rapid.SampledFrom([]string{"a.h", "b.h", "c.h"}).Draw(t, "drifted")
		before[drifted] = strings.ReplaceAll(before[drifted], "old", "older")
		after, results := patch(t, before, kindOf(t, everyChange))
		if !maps.Equal(after, before) || results[0].Outcome != patches.Mismatch || !strings.HasPrefix(results[0].Detail, drifted) {
			t.Fatalf("%s %s: %q", results[0].Outcome, results[0].Detail, after)
		}
	})
}

func TestWindowsTextGetsTheSamePatch(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	checkSeeded(t, func(t *rapid.T) {
		text := source(t, "\n") + "\n"
		after, _ := patch(t, folder{"unix.h": text, "windows.h": "\ufeff" + crlf(text)}, kindOf(t, everyChange))
		if after["windows.h"] != crlf(after["unix.h"]) {
			t.Fatalf("%q", after)
		}
	})
}

func FuzzApply(f *testing.F) {
	f.Add("old( /* a\r\n */ x) \\\n int f \"g()\" g() gone;", "g()")
	f.Add("a\r", "a")
	f.Fuzz(func(t *testing.T, text, anchor string) {
		text = "\n" + text // no byte order mark, so that bytes and lines correspond
		edit := &patches.Kind{Files: []patches.File{{Path: "a.h", Edits: []patches.Edit{{Find: anchor, Replace: new("x")}}}}}
		after, results := patch(t, folder{"a.h": text}, edit)
		if strings.Count(after["a.h"], "\n") != strings.Count(text, "\n") || results[0].Outcome != patches.Applied && after["a.h"] != text {
			t.Errorf("%s: %q", results[0].Outcome, after["a.h"])
		}
		surround := &patches.Kind{Files: []patches.File{{Path: "a.h", Prepend: "top", Append: "two\nlines"}}}
		once, _ := patch(t, after, surround)
		if twice, _ := patch(t, once, surround); !maps.Equal(once, twice) {
			t.Errorf("once %q, twice %q", once, twice)
		}
	})
}
