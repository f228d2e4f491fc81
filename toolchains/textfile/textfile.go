// Package textfile reads text as people save it: UTF-8, with or without a byte
// order mark, or UTF-16 with one.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader decodes r by its byte order mark. Without one, bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns a file's text, and refuses a file that holds over limit bytes.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(NewReader(file), limit+1))
	if int64(len(text)) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return string(text), err
}

// Decode returns the text in data.
func Decode(data []byte) (string, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	return string(text), err
}

// UTF16 encodes text as Microsoft's tools take it in any locale.
func UTF16(text string) []byte {
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	return data
}
