package inspect

import (
	"bufio"
	"errors"
	"io"
)

// maxToken is longer than any name that ptxas accepts. Longer words are cut.
const maxToken = 1 << 20

// lexer splits PTX into words and single marks, less comments and strings.
type lexer struct {
	input    *bufio.Reader
	embedded bool
	offset   int64
	ended    bool
	err      error
	token    []byte
}

// peek returns the next byte, or zero at the end.
func (l *lexer) peek() byte {
	if l.ended {
		return 0
	}
	next, err := l.input.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	var b byte
	if err == nil {
		b = next[0]
	}
	if l.ended = b == 0 || l.embedded && l.endsEmbeddedText(b); l.ended {
		return 0
	}
	return b
}

func (l *lexer) endsEmbeddedText(next byte) bool {
	if next != '\n' || l.offset == 0 {
		return next < '\t'
	}
	ahead, _ := l.input.Peek(len(ptxMarker))
	return string(ahead) == ptxMarker
}

func (l *lexer) take() byte {
	b := l.peek()
	if b != 0 {
		_, _ = l.input.ReadByte() // peek has buffered it
		l.offset++
	}
	return b
}

// next returns a token that is valid until the next call, or nil at the end.
func (l *lexer) next() []byte {
	for b := l.take(); b != 0; b = l.take() {
		switch {
		case b <= ' ':
		case b == '"':
			l.skipString()
		case b == '/' && l.peek() == '/':
			for b != 0 && b != '\n' {
				b = l.take()
			}
		case b == '/' && l.peek() == '*':
			l.take()
			for b != 0 && (b != '*' || l.peek() != '/') {
				b = l.take()
			}
			l.take()
		default:
			l.token = append(l.token[:0], b)
			for isWordByte(b) && isWordByte(l.peek()) && len(l.token) < maxToken {
				l.token = append(l.token, l.take())
			}
			return l.token
		}
	}
	return nil
}

func (l *lexer) skipString() {
	for b := l.take(); b != 0 && b != '"' && b != '\n'; b = l.take() {
		if b == '\\' {
			l.take()
		}
	}
}

func isWordByte(b byte) bool {
	return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b == '.' || b == '$' || b == '%'
}
