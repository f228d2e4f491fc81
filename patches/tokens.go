package patches

import (
	"slices"
	"strings"
)

// token is a word or one mark of C-like text, with its offset.
type token struct {
	text  string
	start int
}

// span is a range of bytes.
type span struct{ start, end int }

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// tokenize skips white space, comments and line continuations.
func tokenize(text string) []token {
	var tokens []token
	for at := 0; at < len(text); {
		rest := text[at:]
		size, skip := 1, true
		switch {
		case strings.HasPrefix(rest, "//"):
			size = through(rest, 2, "\n")
		case strings.HasPrefix(rest, "/*"):
			size = through(rest, 2, "*/")
		case rest[0] <= ' ' || strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
		case strings.HasPrefix(rest, `"'`) && strings.HasSuffix(strings.TrimSuffix(text[:at], `\`), "'"):
			skip = false // the character '"' opens no string
		case rest[0] == '"':
			size, skip = stringSize(rest), false
		default:
			for skip = false; isWordByte(rest[0]) && size < len(rest) && isWordByte(rest[size]); {
				size++
			}
		}
		if !skip {
			tokens = append(tokens, token{rest[:size], at})
		}
		at += size
	}
	return tokens
}

// through returns the length of text up to and including the first closer after from.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// stringSize measures a string literal, or gives 1 for a quote that its line does not close.
func stringSize(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			if i++; strings.HasPrefix(text[i:], "\r\n") {
				i++
			}
		case '"':
			return i + 1
		}
	}
	return 1
}

// find returns each place where anchor's tokens stand, without overlaps.
func find(tokens []token, anchor string) []span {
	wanted := tokenize(anchor)
	var spans []span
	for i := 0; len(wanted) > 0 && i+len(wanted) <= len(tokens); i++ {
		run := tokens[i : i+len(wanted)]
		if slices.EqualFunc(run, wanted, func(a, b token) bool { return a.text == b.text }) {
			last := run[len(run)-1]
			spans = append(spans, span{run[0].start, last.start + len(last.text)})
			i += len(wanted) - 1
		}
	}
	return spans
}

// Contains reports whether the tokens of anchor stand in text.
func Contains(text, anchor string) bool { return len(find(tokenize(text), anchor)) > 0 }
