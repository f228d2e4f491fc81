package args

import (
	"slices"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/textfile"
)

// Spill returns the text of an options file at path, and the words that then
// mean what the line does.
func Spill(dialect Dialect, line Line, path string) (text []byte, words []string) {
	text, short := dialect.toFile(line, path)
	return text, short.Words()
}

func oneWordPerLine(line Line, quote func(word string) string) []byte {
	var text strings.Builder
	for _, word := range line.Inlined().Words() {
		text.WriteString(quote(word) + "\n")
	}
	return textfile.Native(text.String())
}

func escapedInQuotes(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

func (gcc) toFile(line Line, path string) (text []byte, short Line) {
	return oneWordPerLine(line, escapedInQuotes), Line{Word(OptionsFile, "@"+path)}
}

func (d nvcc) toFile(line Line, path string) (text []byte, short Line) {
	reference := d.Option("-optf", path)
	if d.windows {
		return oneWordPerLine(line, func(word string) string {
			// A backslash before the closing quote would escape it, and cannot be escaped itself.
			body := strings.TrimRight(word, `\`)
			return `"` + strings.ReplaceAll(body, `"`, `\"`) + `"` + word[len(body):]
		}), Line{reference}
	}
	// Here a file cannot hold a value's own quotes. Such an option stays outside, and so,
	// to keep their order, do the others of its name.
	var quoted []string
	for _, arg := range line {
		if strings.Contains(arg.Value, `"`) && !arg.Is(quoted...) {
			quoted = append(quoted, arg.Name)
		}
	}
	outside := slices.DeleteFunc(line.Inlined(), func(arg Arg) bool { return !arg.Is(quoted...) })
	return oneWordPerLine(line.Without(quoted...), escapedInQuotes), outside.With(reference)
}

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
