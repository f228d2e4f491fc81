package environ

import (
	"strings"

	"github.com/mattn/go-shellwords"
)

// Words splits a variable such as CXX, which may hold a launcher and flags
// beside the program. A value that names a program as it stands is one word.
func Words(value string) []string {
	if value == "" {
		return nil
	}
	if IsProgram(value) {
		return []string{value}
	}
	if Windows {
		return SplitWindows(value)
	}
	parser := shellwords.NewParser()
	parser.SetExcludeSeparators(';', '&', '<', '>', '|')
	words, err := parser.Parse(value)
	if err != nil {
		return strings.Fields(value)
	}
	return words
}

// Quote makes word stand for itself in a POSIX shell.
func Quote(word string) string {
	special := func(r rune) bool {
		return r < 128 && !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join is the inverse of Words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = Quote(word); Windows {
			quoted[i] = QuoteWindows(word)
		}
	}
	return strings.Join(quoted, " ")
}
