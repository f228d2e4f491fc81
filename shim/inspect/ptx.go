package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"nvshim/toolchains"
	"nvshim/toolchains/textfile"
)

// maxToken is longer than any name that ptxas accepts. Longer words are cut.
const maxToken = 1 << 20

// ptxText is what the outermost level of a PTX text says.
type ptxText struct {
	code
	image Image
	size  int64 // the bytes that belong to it
}

// isPTX reports whether head starts with a .version line. If it holds only
// comments, the file's name decides.
func isPTX(head []byte, named bool) bool {
	tokens := lexer{input: bufio.NewReaderSize(textfile.NewReader(bytes.NewReader(head)), 64)}
	first := tokens.next()
	return string(first) == ".version" || first == nil && named && len(head) == sniffSize
}

func (r *reader) readPTXFile(data *io.SectionReader) ([]Module, error) {
	if err := checkImageSize(uint64(data.Size())); err != nil {
		return nil, err
	}
	text, err := parsePTX(bufio.NewReader(textfile.NewReader(data)), false)
	return []Module{r.moduleOf(text.image, text.code)}, err
}

// parsePTX reads up to the end of input or a zero byte. Text that is embedded in
// a program may lack that byte, so it also ends at binary data or the next text.
func parsePTX(input *bufio.Reader, embedded bool) (ptxText, error) {
	tokens := lexer{input: input, embedded: embedded}
	text := ptxText{image: Image{Format: PTX}}
	err := text.readHeader(&tokens)
	text.size = tokens.offset
	if err != nil {
		return text, err
	}
	depth, kernel := 0, ""
	for token := tokens.next(); token != nil; token = tokens.next() {
		switch string(token) {
		case "{":
			if depth++; kernel != "" {
				text.kernels, kernel = append(text.kernels, kernel), ""
			}
		case "}":
			if depth--; depth == 0 {
				text.size = tokens.offset
			}
		case ";": // the kernel was only declared
			kernel = ""
		case ".entry":
			kernel, text.defines = string(tokens.next()), true
		case ".func", ".global", ".const":
			text.defines = true
		}
	}
	if tokens.err == nil && !embedded && (depth != 0 || kernel != "") {
		return text, errCutShort
	}
	return text, tokens.err
}

func (t *ptxText) readHeader(tokens *lexer) (err error) {
	after := func(directive string) string {
		if string(tokens.next()) != directive {
			return ""
		}
		return string(tokens.next())
	}
	if t.image.ISA, err = toolchains.ParseVersion(after(".version")); err != nil {
		return errors.New("the PTX has no valid .version line")
	}
	if t.image.Arch, err = toolchains.ParseArch(after(".target")); err != nil {
		return errors.New("the PTX has no valid .target line")
	}
	return nil
}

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
