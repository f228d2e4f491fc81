package inspect

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"nvshim/toolchains"
)

const (
	arMagic      = "!<arch>\n"
	thinArMagic  = "!<thin>\n"
	arHeaderSize = 60
	maxNameSize  = 4096
)

func memberName(archive, member string) string { return archive + "(" + member + ")" }

// readAr reads a static library: GNU's and BSD's .a, or Microsoft's .lib.
func (r *reader) readAr(name string, data *io.SectionReader, depth int) error {
	longNames := io.NewSectionReader(data, 0, 0)
	for offset := int64(len(arMagic)); offset < data.Size(); offset += offset % 2 {
		header, err := readAt(data, offset, arHeaderSize)
		if err != nil {
			return err
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		if err != nil || string(header[58:]) != "`\n" {
			return fmt.Errorf("the member at byte %d has no valid header", offset)
		}
		body, err := part(data, uint64(offset)+arHeaderSize, size)
		if err != nil {
			return err
		}
		if err := r.countFiles(1); err != nil {
			return err
		}
		offset += arHeaderSize + body.Size()

		switch field := strings.TrimSpace(string(header[:16])); field {
		case "//":
			longNames = body
		case "/", "/SYM64/", "/<ECSYMBOLS>/": // indexes of symbols
		default:
			member, body, err := arMember(field, body, longNames)
			if err != nil {
				return err
			}
			if err := r.readData(memberName(name, member), body, depth+1, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// arMember resolves the name field of a member's header. BSD puts a long name
// before the body; the others put it in a table.
func arMember(field string, body, longNames *io.SectionReader) (string, *io.SectionReader, error) {
	number, err := strconv.ParseUint(field[strings.LastIndexByte(field, '/')+1:], 10, 31)
	n := int64(number)
	var name []byte
	switch {
	case err == nil && strings.HasPrefix(field, "#1/"):
		name, err = readAt(body, 0, min(n, maxNameSize))
		body = io.NewSectionReader(body, n, max(0, body.Size()-n))
	case err == nil && strings.HasPrefix(field, "/"):
		name, err = readAt(longNames, n, min(longNames.Size()-n, maxNameSize))
	default:
		name, err = []byte(field), nil
	}
	if end := bytes.IndexAny(name, "\n\x00"); end >= 0 {
		name = name[:end]
	}
	return strings.TrimSuffix(string(name), "/"), body, err
}

func refuseThinAr(_ *reader, name string, _ *io.SectionReader, _ int) error {
	return &toolchains.Problem{
		Cause: name + " is a thin archive, which holds only the names of its objects",
		Cure:  "Inspect the folder that holds those objects.",
	}
}
