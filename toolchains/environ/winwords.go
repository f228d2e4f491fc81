package environ

import (
	"fmt"
	"strings"
)

// QuoteWindows makes word stand for itself in a Windows program's command line.
func QuoteWindows(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\r\n\"") {
		return word
	}
	return enquote(word, `\"`)
}

// enquote doubles the backslashes that would otherwise escape a quote.
func enquote(word, quote string) string {
	var text strings.Builder
	text.WriteByte('"')
	backslashes := 0
	for i := range len(word) {
		if word[i] == '"' {
			text.WriteString(strings.Repeat(`\`, backslashes) + quote)
		} else {
			text.WriteByte(word[i])
		}
		if backslashes++; word[i] != '\\' {
			backslashes = 0
		}
	}
	return text.String() + strings.Repeat(`\`, backslashes) + `"`
}

// SplitWindows cuts a command line as Microsoft's C runtime does.
func SplitWindows(line string) []string {
	var words []string
	var word strings.Builder
	quoted, started := false, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			rest := strings.TrimLeft(line[i:], `\`)
			run := len(line) - i - len(rest)
			i += run - 1
			if !strings.HasPrefix(rest, `"`) {
				word.WriteString(strings.Repeat(`\`, run))
			} else if word.WriteString(strings.Repeat(`\`, run/2)); run%2 == 1 {
				word.WriteByte('"')
				i++
			}
		case c == '"' && quoted && strings.HasPrefix(line[i:], `""`):
			word.WriteByte('"')
			i++
		case c == '"':
			quoted, started = !quoted, true
		case quoted || !strings.ContainsRune(" \t\r\n", rune(c)):
			word.WriteByte(c)
		case started || word.Len() > 0:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	if started || word.Len() > 0 {
		words = append(words, word.String())
	}
	return words
}

// maxCmdLine is the longest line that cmd reads.
const maxCmdLine = 8191

// BatchLine returns the command line on which cmd runs a batch file and leaves
// its arguments as text.
func BatchLine(script string, arguments []string) (string, error) {
	var words []string
	for _, word := range append([]string{script}, arguments...) {
		if strings.ContainsAny(word, "\r\n") {
			return "", fmt.Errorf("a batch file cannot be given a line break, as in %q", word)
		}
		// A batch file takes , ; and = for spaces, and to cmd \" ends the quotes.
		if word == "" || strings.ContainsAny(word, " \t\"&|<>^()%!,;=") {
			word = enquote(word, `""`)
		}
		// cmd has no escape for % here. An empty part of %cd% after each keeps it from finding a name.
		words = append(words, strings.ReplaceAll(word, "%", "%%cd:~,%"))
	}
	line := `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`
	if len([]rune(line)) > maxCmdLine {
		return "", fmt.Errorf("the command is longer than cmd's limit of %d characters", maxCmdLine)
	}
	return line, nil
}
