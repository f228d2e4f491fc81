package diagnose

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"nvshim/patches"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func kinds() patches.Catalogue {
	return patches.Catalogue{
		{ID: "header", FollowOn: true, Cure: "Install it.", Symptoms: []string{`fatal error: \w+\.h: No such file`}},
		{ID: "query", Repair: "Declares it.", Symptoms: []string{`error: 'cudaQuery\w*' was not declared in this scope$`}},
		{ID: "any-name", Symptoms: []string{`identifier "\w+" is undefined`}},
		{ID: "handle", Symptoms: []string{`error: identifier "cudaHandle" is undefined`}},
		{ID: "stub", Retries: []patches.Retry{{Symptoms: []string{`(?i)TEMPLATE STUB`}}}},
		{ID: "status", Symptoms: []string{`CUDA_ERROR_INVALID_SOURCE`}},
		{ID: "call", Symptoms: []string{`create\([^,]*\)`}},
		{ID: "wordless", Symptoms: []string{`^E\d{4}\b`}},
	}
}

// places spells findings as "id:line id:line".
func places(log string) string {
	var words []string
	for _, finding := range must(Log(strings.NewReader(log), kinds())) {
		words = append(words, fmt.Sprintf("%s:%d", finding.ID, finding.Line))
	}
	return strings.Join(words, " ")
}

const (
	queryError  = "src/runtime/driver_entry_points.cpp:41:3: error: 'cudaQueryResult' was not declared in this scope"
	headerError = "a.cu:1: fatal error: crt.h: No such file or directory"
	sampleLog   = "[1/2] c++ -c a.cpp\n\n" + queryError + "\nninja: build stopped\n"
)

func TestRootCauseComesFirst(t *testing.T) {
	for log, want := range map[string]string{
		"":                                   "",
		"a.cu(3): error: expected a \";\"\n": "",
		headerError:                          "header:1",
		headerError + "\n" + queryError:      "query:2",
		"CUDA_ERROR_INVALID_SOURCE\n" + sampleLog:                                                             "status:1 query:4",
		"a.cu(1): warning #20-D: a template stub\n" + queryError:                                              "query:2 stub:1",
		`a.cu(9): error: identifier "cudaHandle" is undefined`:                                                "handle:1 any-name:1",
		`a.cu(9): error : identifier "cudaHandle" is undefined`:                                               "handle:1 any-name:1",
		"a.c:2: error: typo\n    2 | case CUDA_ERROR_INVALID_SOURCE:":                                         "",
		"a.cu(2): error: a mistake, on a line as long as its source\n  f(CUDA_ERROR_INVALID_SOURCE)\n    ^\n": "",
		"a.cu(2): error: too few arguments\n  create(&context)\n    ^\n":                                      "call:2",
		"ok\nnot E1234\n\nE1234 here\n":                                                                       "wordless:4",
		"10%\r50%\r100%\n" + queryError:                                                                       "query:2",
		"10%\r" + queryError + "\n":                                                                           "query:1",
		"error:\n'cudaQuery' was not declared in this scope":                                                  "",
	} {
		if got := places(log); got != want {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}

func TestNextStep(t *testing.T) {
	for log, want := range map[string]string{queryError: Command, headerError: "Install it."} {
		if got := must(Log(strings.NewReader(log), kinds()))[0].Next; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func eachLine(log, before, after string) string {
	return before + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", after+"\n"+before) + after + "\n"
}

func TestDressingChangesNothing(t *testing.T) {
	coloured := strings.NewReplacer("error: ", "\x1b[01;31m\x1b[Kerror: \x1b[m\x1b[K", "'cuda", "‘\x1b[01m\x1b[Kcuda",
		"Result'", "Result\x1b[m\x1b[K’").Replace(sampleLog)
	crlf := strings.ReplaceAll(sampleLog, "\n", "\r\n")
	want := must(Log(strings.NewReader(sampleLog), kinds()))
	if len(want) != 1 || want[0].Evidence != queryError || want[0].Line != 3 {
		t.Fatalf("plain: %+v", want)
	}
	for name, log := range map[string]string{
		"colours":        coloured,
		"pasted colours": strings.ReplaceAll(coloured, "\x1b", ""),
		"links":          strings.ReplaceAll(sampleLog, "was not", "\x1b]8;;file:///doc\x1b\\was\x1b]8;;\a\x1b(B not"),
		"escaped quotes": strings.NewReplacer("'cuda", `\xe2\x80\x98cuda`, "Result'", `Result\u2019`).Replace(sampleLog),
		"CRLF":           crlf,
		"CR CR LF":       strings.ReplaceAll(sampleLog, "\n", "\r\r\n"),
		"CR":             strings.ReplaceAll(sampleLog, "\n", "\r"),
		"UTF-8 mark":     "\ufeff" + sampleLog,
		"UTF-16LE":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":       must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(coloured)),
		"CI":             eachLine(sampleLog, "2026-03-01T10:11:12.1234567Z ", ""),
		"clock":          eachLine(sampleLog, "[10:11:12] ", " "),
		"Docker in CI":   eachLine(sampleLog, "2026-03-01T10:11:12Z #12 34.56       ", ""),
		"MSBuild":        eachLine(sampleLog, "  3>", ` [C:\new\kernels.vcxproj]`),
		"cargo":          eachLine(sampleLog, "  cargo:warning=", ""),
		"cargo's report": eachLine(sampleLog, "warning: my-sys@0.1.0: ", ""),
	} {
		if got := must(Log(iotest.HalfReader(strings.NewReader(log)), kinds())); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEscapedLines(t *testing.T) {
	inner := "compiling\nb.cu(2): error: identifier \"cudaHandle\" is undefined\r\n\t^\n" + queryError + "\n"
	log := "error: build script failed\n  panicked: Output { stderr: " + strconv.Quote(strings.Repeat("note\n", 9999)+inner) + " }\n"
	got := must(Log(strings.NewReader(log), kinds()))
	if places(log) != "handle:2 any-name:2 query:2" || got[0].Evidence != `b.cu(2): error: identifier "cudaHandle" is undefined` {
		t.Errorf("%+v", got)
	}
	const windows = `C:\src\new\k.cu(2): error: identifier "cudaHandle" is undefined`
	if got := must(Log(strings.NewReader(windows), kinds())); got[0].Evidence != windows {
		t.Errorf("%+v", got)
	}
}

func TestWrappedLines(t *testing.T) {
	for width := 45; width < len(queryError); width++ {
		atSpaces := regexp.MustCompile(fmt.Sprintf(`(.{1,%d})( |$)`, width))
		anywhere := regexp.MustCompile(fmt.Sprintf(`.{1,%d}`, width))
		for name, wrapped := range map[string]string{
			"console":          anywhere.ReplaceAllString(queryError, "$0\r\n"),
			"PowerShell":       atSpaces.ReplaceAllString(queryError, "$0\r\n") + "At line:1 char:1\r\n",
			"CMake":            atSpaces.ReplaceAllString(queryError, "  $1\n"),
			"console under CI": anywhere.ReplaceAllString(queryError, "2026-03-01T10:11:12Z $0\n"),
		} {
			found := must(Log(strings.NewReader("FAILED: a.o\n"+wrapped), kinds()))
			if len(found) != 1 || !strings.HasSuffix(queryError, found[0].Evidence) || found[0].Line > 3 {
				t.Errorf("%s at %d: %+v", name, width, found)
			}
		}
	}
}

func TestSymptomAcrossWindows(t *testing.T) {
	for _, edge := range []int{chunkSize + Reach, chunkSize + 2*Reach, 2*chunkSize + Reach} {
		for before := edge - len(queryError) - 20; before <= edge; before += 7 {
			log := strings.Repeat("\n", before) + strings.Replace(queryError, " not", "\x1b[01;31m not", 1) + strings.Repeat("\n", 3*Reach)
			if got, want := places(log), fmt.Sprint("query:", before+1); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
}

func TestLongLine(t *testing.T) {
	filler := strings.Repeat("CUDA-ERROR-INVALID-SOURCE é ", 40000)
	found := must(Log(strings.NewReader("\n"+filler+"CUDA_ERROR_INVALID_SOURCE\a"+filler), kinds()))
	if len(found) != 1 || found[0].Line != 2 || len(found[0].Evidence) > maxEvidence ||
		!strings.Contains(found[0].Evidence, "CUDA_ERROR_INVALID_SOURCE C") {
		t.Errorf("%+v", found)
	}
}

func TestReadErrorIsReported(t *testing.T) {
	broken := errors.New("disk failed")
	if _, err := Log(io.MultiReader(strings.NewReader(sampleLog), iotest.ErrReader(broken)), kinds()); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestCompressedLogIsRefused(t *testing.T) {
	if _, err := Log(strings.NewReader("\x1f\x8b\x08\x00"), kinds()); err == nil || !strings.Contains(err.Error(), "zcat") {
		t.Errorf("got %v", err)
	}
}

// A symptom without words costs a regular expression on every line.
func TestBuiltInSymptomsHaveWords(t *testing.T) {
	for _, symptom := range must(newScanner(must(patches.Load("")))).wordless {
		t.Errorf("%s: %s needs a run of literal letters", symptom.kind.ID, symptom.pattern)
	}
}

func BenchmarkLog(b *testing.B) {
	const compile = "[12/900] /opt/cuda/bin/nvcc -gencode arch=compute_90,code=sm_90 -Iinclude -c kernels/gemm.cu -o gemm.o\n"
	const noise = compile + "gemm.cu(12): warning #177-D: variable \"tile\" was declared but never referenced\n" +
		"gemm.cu(31): error: identifier \"rows\" is undefined\nptxas info    : Used 32 registers\n"
	catalogue := must(patches.Load(""))
	for name, text := range map[string]string{
		"plain":     noise,
		"coloured":  eachLine(noise, "2026-03-01T10:11:12.1234567Z \x1b[01;31m\x1b[K", "\x1b[m\x1b[K"),
		"one-line":  strings.ReplaceAll(noise, "\n", `\n`),
		"near-miss": noise + "ld: cannot find -lcudaextras: No such file or directory\n",
		"repeated":  noise + "nvcc fatal   : Unsupported gpu architecture 'compute_120'\n",
	} {
		log := strings.Repeat(text, 16<<20/len(text))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				must(Log(strings.NewReader(log), catalogue))
			}
		})
	}
}
