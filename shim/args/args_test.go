package args

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func describe(line Line) string {
	var parts []string
	for _, arg := range line {
		parts = append(parts, arg.Name+"("+arg.Value+")")
	}
	return strings.Join(parts, " ")
}

func TestSpellings(t *testing.T) {
	for _, test := range []struct {
		dialect     Dialect
		words, want string
	}{
		{NVCC, "-Ia -I b -I=c --include-path d --include-path=e", "-I(a) -I(b) -I(c) -I(d) -I(e)"},
		{NVCC, "-isystem a -isystem=b --system-include=c -isystemd", "-isystem(a) -isystem(b) -isystem(c) <unknown>(-isystemd)"},
		{NVCC, "-DA=1 -D B=2 -D=C=3", "-D(A=1) -D(B=2) -D(C=3)"},
		{NVCC, "-lineinfo -lib -lcuda -l m -ldir d -lto", "-lineinfo() -lib() -l(cuda) -l(m) -ldir(d) -lto()"},
		{NVCC, "-m64 -march=native -maxrregcount=3 -t4 -O 3 -Ofast", "-m(64) <unknown>(-march=native) -maxrregcount(3) -t(4) -O(3) <unknown>(-Ofast)"},
		{NVCC, "-Xcompiler -o -o -c --output-file=x", "-Xcompiler(-o) -o(-c) -o(x)"},
		{NVCC, "-Werror all-warnings -Werror -O -arch -c", "-Werror(all-warnings) <unknown>(-Werror) <unknown>(-O) -arch() -c()"},
		{NVCC, "--generate-code=arch=compute_80,code=sm_80 - @x", "-gencode(arch=compute_80,code=sm_80) <input>(-) <input>(@x)"},
		{GCC, "-isystema -include b -include-pch c -std=c++14 -Wl,-x -z now -oa", "-isystem(a) -include(b) -include-pch(c) -std(c++14) <unknown>(-Wl,-x) -z(now) -o(a)"},
	} {
		if got := describe(Split(test.dialect, strings.Fields(test.words)...)); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.words, got, test.want)
		}
	}
}

func anyWords() *rapid.Generator[[]string] {
	var spellings []string
	for _, option := range nvccOptions {
		spellings = append(spellings, option.short, option.long)
	}
	option := rapid.SampledFrom(slices.Concat(spellings, gccJoinable, gccSeparate))
	joined := rapid.Custom(func(t *rapid.T) string {
		return option.Draw(t, "option") + rapid.StringOf(rapid.RuneFrom([]rune(`=,"\ a1é`))).Draw(t, "value")
	})
	return rapid.SliceOf(rapid.OneOf(option, joined, rapid.String()))
}

func TestSplittingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := anyWords().Draw(t, "words")
		for _, dialect := range []Dialect{NVCC, GCC} {
			if got := Split(dialect, words...).Words(); !slices.Equal(got, words) {
				t.Fatalf("got %q", got)
			}
		}
	})
}

func TestOptionsReadBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"-I", "-isystem", "-L", "-include", "-Xcompiler"}).Draw(t, "name")
		values := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(`a\ é$,'`)), 1, 8, -1), 1, 3).Draw(t, "values")
		if environ.Windows && name == "-Xcompiler" {
			return
		}
		line := Split(NVCC, NVCC.Option(name, values...).Words...)
		if len(line) != 1 || line[0].Name != name || !slices.Equal(NVCC.Items(line[0]), values) {
			t.Fatalf("read back as %s", describe(line))
		}
	})
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOptionsFilesAsPeopleSaveThem(t *testing.T) {
	const text = "-DA \"-Ié b\"\n-O3\n"
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	writeFiles(t, map[string]string{"clean": text, "crlf": crlf, "bom": "\uFEFF" + text, "utf16": utf16})
	for name, staysAFile := range map[string]bool{"clean": true, "crlf": true, "bom": false, "utf16": false} {
		line, err := Parse(NVCC, []string{"-optf", name})
		if got := describe(line); err != nil || got != "-D(A) -I(é b) -O(3)" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		if got := line.Words(); (got[0] == "-optf") != staysAFile {
			t.Errorf("%s reaches nvcc as %q", name, got)
		}
	}
}

func TestOptionsFileLimits(t *testing.T) {
	files := map[string]string{
		"a": "-optf b", "b": "-optf a", "quote": `-DA="`, "binary": "-\x00D\x00",
		"huge": strings.Repeat(" ", MaxOptionsBytes+1), "wide9": "-DA",
	}
	for i := range MaxOptionsDepth + 1 {
		files[fmt.Sprint("deep", i)] = fmt.Sprint("-optf deep", i+1)
	}
	for i := range 9 {
		files[fmt.Sprint("wide", i)] = strings.Repeat(fmt.Sprint(" -optf wide", i+1), 10)
	}
	writeFiles(t, files)
	for name, want := range map[string]string{
		"a": "includes itself", "quote": "never closed", "binary": "not text", "huge": "larger than the limit",
		"deep0": "nested deeper", "wide0": "more options files", "absent": "options file absent: ",
	} {
		_, err := Parse(NVCC, []string{"--options-file=" + name})
		if problem, ok := errors.AsType[*toolchains.Problem](err); !ok || !problem.BadInput || !strings.Contains(problem.Cause, want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestFlagVariablesSurroundTheLine(t *testing.T) {
	env := environ.Env{"NVCC_PREPEND_FLAGS= -ccbin a ", `NVCC_APPEND_FLAGS=-ccbin c -DX="1 2"`}
	line, err := ParseNVCC([]string{"-ccbin", "b"}, env)
	if got := describe(line); err != nil || got != `-ccbin(a) -ccbin(b) -ccbin(c) -D(X="1 2")` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestPhase(t *testing.T) {
	for words, want := range map[string]Phase{
		"a.cu": Link, "-c --ptx a.cu": PTX, "-ptx -c -E a.cu": Preprocess, "-dc a.cu": Object, "-dlink a.o": DeviceLink,
		"--lib a.o": Archive, "-V a.cu": Query, "-c": Query, "-M a.cu": Dependencies, "-MD -c a.cu": Object,
	} {
		if got := NVCC.Phase(Split(NVCC, strings.Fields(words)...)); got != want {
			t.Errorf("%s: got phase %d, want %d", words, got, want)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add(`-DA=\"x\" "-Ia b" -Xcompiler -a\\,b --generate-code=arch=compute_80,code=[sm_80] 'x y' a.cu`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []Dialect{NVCC, GCC, CL} {
			words, _ := dialect.splitFile(text)
			line := Split(dialect, words...)
			if !slices.Equal(line.Words(), words) {
				t.Errorf("%q came back as %q", words, line.Words())
			}
			for _, arg := range line {
				dialect.Items(dialect.fromFile(arg))
			}
			line.Outputs(dialect.Phase(line), ".o")
		}
	})
}
