package args

import (
	"fmt"
	"strings"

	"nvshim/toolchains/environ"
)

// splitQuoted cuts text at separators that are neither quoted nor escaped, and
// removes the quotes and escapes. Empty words count only if they were quoted.
func splitQuoted(text, separators, quotes string, escapes bool) (words []string, err error) {
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case escapes && c == '\\' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && strings.IndexByte(quotes, c) >= 0:
			quote, started = c, true
		case quote == 0 && strings.IndexByte(separators, c) >= 0:
			if started || word.Len() > 0 {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteByte(c)
		}
	}
	if started || word.Len() > 0 {
		words = append(words, word.String())
	}
	if quote != 0 {
		err = fmt.Errorf("a %c is never closed", quote)
	}
	return words, err
}

const whiteSpace = " \t\r\n\v\f"

// splitWindowsFile reads an options file as nvcc.exe does. A backslash stands
// for itself, unless it is before a quote and within quotes.
func splitWindowsFile(text string) ([]string, error) {
	const literalQuote = "\x00" // no options file holds one
	var marked strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		if quoted && strings.HasPrefix(text[i:], `\"`) {
			marked.WriteString(literalQuote)
			i++
			continue
		}
		quoted = quoted != (text[i] == '"')
		marked.WriteByte(text[i])
	}
	words, err := splitQuoted(marked.String(), whiteSpace, `"`, false)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, literalQuote, `"`)
	}
	return words, err
}

// splitKeepingQuotes cuts a list as nvcc.exe cuts -Xcompiler's, whose quotes reach cl.
func splitKeepingQuotes(list string) []string {
	quoted := false
	return strings.FieldsFunc(list, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && r == ','
	})
}

// quoteForCL keeps a word whole through -Xcompiler's list and cl's response file.
func quoteForCL(word string) string {
	if quoted := environ.QuoteWindows(word); quoted != word || !strings.Contains(word, ",") {
		return quoted
	}
	return `"` + word + `"`
}

// splitFlags cuts at white space outside double quotes, which nvcc keeps.
func splitFlags(text string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
		return !quoted && strings.ContainsRune(whiteSpace, r)
	})
}
