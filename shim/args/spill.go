package args

import (
	"slices"
	"strings"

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
