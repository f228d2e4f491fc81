package args

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nvshim/toolchains/textfile"
)

func TestCLSpellings(t *testing.T) {
	for words, want := range map[string]string{
		`/Ia -Ib /I c /external:I d -external:Ie /FIf /FI g`: "-I(a) -I(b) -I(c) -isystem(d) -isystem(e) -include(f) -include(g)",
		`/DA=1 -D B /UC /std:c++17 /Foa.obj /Fo: b.obj`:      "-D(A=1) -D(B) -U(C) -std(c++17) -o(a.obj) -o(b.obj)",
		`/c /Tpa.x /Tc b.y /TP /Fd: c.pdb /EHsc /EP d.cpp`:   "-c() <input>(a.x) <input>(b.y) <unknown>(/TP) /Fd:(c.pdb) <unknown>(/EHsc) -E() <input>(d.cpp)",
		`a.obj /link /DEBUG /INCREMENTAL b.lib`:              "<input>(a.obj) /link()",
	} {
		line := Split(CL, strings.Fields(words)...)
		if got := describe(line); got != want || strings.Join(line.Words(), " ") != words {
			t.Errorf("%s:\n got %s\nwant %s", words, got, want)
		}
	}
}

func parseFile(t rapid.TB, dialect Dialect, path string, text []byte, words ...string) Line {
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	line, err := Parse(dialect, words)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return line.Inlined()
}

func TestLinkHoldsForOneLineOfAResponseFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rsp")
	line := parseFile(t, CL, path, textfile.UTF16("/I\"C:\\é (x86)\\\\\" /link /DEBUG\r\n/DA\r\n"), "@"+path, "a.cpp", "-link", "b.lib")
	if got, want := LinkerLast(line).Words(), []string{`/IC:\é (x86)\`, "/DA", "a.cpp", "/link", "/DEBUG", "b.lib"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// These are the answers of nvcc.exe 13.2 with --dryrun.
func TestOptionsFilesOnWindows(t *testing.T) {
	for text, want := range map[string][]string{
		`-IC:\a\b -I"C:\a b\c" -I\\srv\share -IC:\x\ -DZ`: {`-IC:\a\b`, `-IC:\a b\c`, `-I\\srv\share`, `-IC:\x\`, "-DZ"},
		`"-DC=\"a b\"" -DC="\"ab\"" -DA=""x"" -DE=a\\b`:   {`-DC="a b"`, `-DC="ab"`, "-DA=x", `-DE=a\\b`},
		`-I"C:\t r\\" -DZ`: nil,
	} {
		got, err := nvcc{windows: true}.splitFile(text)
		if (err != nil) != (want == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	windows := nvcc{windows: true}
	for words, want := range map[string][]string{
		`-Xcompiler=-FdC:\x\,"/Fa a,b"`: {`-FdC:\x\`, `"/Fa a,b"`},
		`-DF=a\,b,G`:                    {"F=a,b", "G"},
	} {
		if got := windows.Items(Split(windows, words)[0]); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", words, got)
		}
	}
}

func TestSpilledLinesReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rsp")
	for _, dialect := range []Dialect{CL, GCC, nvcc{windows: true}, nvcc{}} {
		rapid.Check(t, func(t *rapid.T) {
			var words []string
			for _, value := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(`\" 'a(é$`)), 1, 8, -1), 1, 4).Draw(t, "values") {
				words = append(words, "-I"+value, "x"+value)
			}
			line := Split(dialect, words...)
			text, short := Spill(dialect, line, path)
			got := parseFile(t, dialect, path, text, short...)
			if !slices.Equal(got.Values("-I"), line.Values("-I")) || !slices.Equal(got.Values(Input), line.Values(Input)) {
				t.Fatalf("%#v wrote %q, and read %q", dialect, text, got.Words())
			}
		})
	}
}
