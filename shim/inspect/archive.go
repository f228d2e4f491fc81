package inspect

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"nvshim/toolchains"
)

const (
	arMagic      = "!<arch>\n"
	thinArMagic  = "!<thin>\n"
	zipMagic     = "PK\x03\x04"
	arHeaderSize = 60
	maxNameSize  = 4096

	// inMemory is the largest zip member that is unpacked without a temporary file.
	inMemory = 16 << 20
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

// readZip reads a wheel or another zip file.
func (r *reader) readZip(name string, data *io.SectionReader, depth int) error {
	archive, err := zip.NewReader(data, data.Size())
	// Members' names are only shown, so any name is safe.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	if err := r.countFiles(len(archive.File)); err != nil {
		return err
	}
	// The sizes are checked before any work. Package zip holds each member to its own.
	for _, member := range archive.File {
		if err := r.countUnpacked(member.UncompressedSize64); err != nil {
			return err
		}
	}
	for _, member := range archive.File {
		path := memberName(name, member.Name)
		if err := r.readZipMember(path, member, depth+1); err != nil {
			return refusal(path, err)
		}
	}
	return nil
}

func (r *reader) readZipMember(path string, member *zip.File, depth int) error {
	packed, err := member.Open()
	if err != nil {
		return err
	}
	defer packed.Close()
	stream := bufio.NewReaderSize(packed, sniffSize)
	head, err := stream.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if parserFor(member.Name, head, true) == nil {
		return nil
	}
	size := int64(member.UncompressedSize64)
	if size <= inMemory {
		whole, err := io.ReadAll(stream)
		if err != nil {
			return err
		}
		return r.readData(path, sectionOf(whole), depth, true)
	}
	if member.UncompressedSize64/MaxRatio > member.CompressedSize64 {
		return limitError(fmt.Sprintf("it unpacks to more than %d times its size", MaxRatio))
	}
	spool, err := os.CreateTemp("", "nvshim-inspect-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, doing so now leaves nothing after an interrupt.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	if _, err := io.Copy(spool, stream); err != nil {
		return err
	}
	return r.readData(path, io.NewSectionReader(spool, 0, size), depth, true)
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}
