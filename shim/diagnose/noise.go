package diagnose

import (
	"bytes"
	"strings"
	"sync"
)

const (
	escape      = 0x1b
	noiseStarts = "\x1b[\\"
	maxNoise    = 512
)

// escapedQuotes is gcc's pair of quotes as Python and JSON escape them.
var escapedQuotes = [...]string{`\xe2\x80\x98`, `\xe2\x80\x99`, `\u2018`, `\u2019`}

// noiseLength returns the length of the terminal code or escaped quote that
// starts text, or zero. A colour code may have lost its first byte to a paste.
func noiseLength(text []byte) int {
	text = text[:min(len(text), maxNoise)]
	if len(text) < 3 {
		return 0
	}
	switch {
	case text[0] == escape && text[1] == '[':
		if end := parametersEnd(text, 2); end < len(text) && text[end] >= '@' {
			return end + 1
		}
	case text[0] == escape && text[1] == '(' && text[2] > ' ': // a choice of character set
		return 3
	case text[0] == escape && text[1] == ']': // a link or a title
		end := bytes.IndexAny(text[2:], "\a\x1b\n") + 2
		switch text[end] {
		case escape:
			return min(end+2, len(text))
		case '\a':
			return end + 1
		}
	case text[0] == '[':
		return pastedColourLength(text)
	case text[0] == '\\' && (text[1] == 'x' || text[1] == 'u'):
		for _, quote := range escapedQuotes {
			if bytes.HasPrefix(text, []byte(quote)) {
				return len(quote)
			}
		}
	}
	return 0
}

func parametersEnd(text []byte, from int) int {
	for from < len(text) && text[from] >= '0' && text[from] <= '?' {
		from++
	}
	return from
}

// pastedColourLength measures "[01;31m", and the "[K" that gcc puts after it.
func pastedColourLength(text []byte) int {
	end := parametersEnd(text, 1)
	switch {
	case bytes.HasPrefix(text[end:], []byte("m[K")):
		return end + 3
	case end > 1 && end < len(text) && text[end] == 'm':
		return end + 1
	}
	return 0
}

var plainMarks = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("‘", "'", "’", "'", "\r", "", "\u00a0", " ")
})

// Clean returns output as symptoms are written for it: without terminal codes or
// carriage returns, and with gcc's quotes as in the C locale.
func Clean(line []byte) string {
	var text strings.Builder
	for len(line) > 0 {
		plain := bytes.IndexAny(line, noiseStarts)
		if plain < 0 {
			plain = len(line)
		}
		text.Write(line[:plain])
		line = line[plain:]
		skip := noiseLength(line)
		if skip > 0 && line[0] == '\\' {
			text.WriteByte('\'')
		} else if skip == 0 && len(line) > 0 {
			text.WriteByte(line[0])
			skip = 1
		}
		line = line[skip:]
	}
	return plainMarks().Replace(text.String())
}
