package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"nvshim/toolchains"
	"nvshim/toolchains/textfile"
)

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
