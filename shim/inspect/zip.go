package inspect

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	zipMagic = "PK\x03\x04"
	// inMemory is the largest zip member that is unpacked without a temporary file.
	inMemory = 16 << 20
)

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
