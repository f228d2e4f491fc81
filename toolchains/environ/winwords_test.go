package environ

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitWindows(t *testing.T) {
	for line, want := range map[string][]string{
		`"a b"  c\d "" \\server\share\`: {"a b", `c\d`, "", `\\server\share\`},
		`/I"C:\a (x86)\\" é`:            {`/IC:\a (x86)\`, "é"},
		`a\\\"b "c""d" "open`:           {`a\"b`, `c"d`, "open"},
	} {
		if got := SplitWindows(line); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestQuoteWindowsIsUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("\\\" \ta(é%")))).Draw(t, "words")
		var line string
		for _, word := range words {
			line += QuoteWindows(word) + " "
		}
		if got := SplitWindows(line); !slices.Equal(got, words) {
			t.Fatalf("%s: got %q", line, got)
		}
	})
}

func TestBatchLine(t *testing.T) {
	got, err := BatchLine(`C:\a (x86)\b.cmd`, []string{"plain", `say "hi" & go`, `%OS%`, `dir x\`})
	if want := ` /c ""C:\a (x86)\b.cmd" plain "say ""hi"" & go" "%%cd:~,%OS%%cd:~,%" "dir x\\""`; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
	for _, word := range []string{"two\nlines", strings.Repeat("x", maxCmdLine)} {
		if _, err := BatchLine("b.cmd", []string{word}); err == nil {
			t.Errorf("%.20q is accepted", word)
		}
	}
}

func TestCmdScriptMindsTheShellsState(t *testing.T) {
	shell, _ := ShellNamed("cmd")
	for value, want := range map[string]string{"é": "@chcp 65001 >nul\r\n@set A=é\r\n@chcp %", "a!b!": "delayed expansion", `"&"%`: "@set A=^\"^&^\"%%\r\n"} {
		if script, err := shell.Script(map[string]string{"A": value}); err != nil || !strings.Contains(script, want) {
			t.Errorf("%s: got %q, %v", value, script, err)
		}
	}
	if _, err := shell.Script(map[string]string{"A": strings.Repeat("x", maxCmdLine)}); err == nil {
		t.Error("a value that cmd would cut is accepted")
	}
}
