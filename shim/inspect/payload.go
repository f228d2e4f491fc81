package inspect

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"

	"github.com/pierrec/lz4/v4"
)

const (
	// glance is how much of an image is read when no kernel is sought. It covers
	// an empty module whole, and the names at the start of any other.
	glance = 128 << 10
	// zstdWindow is the longest distance that the standard library's decoder looks back.
	zstdWindow  = 8 << 20
	lz4MaxRatio = 255
)

// readEntry opens one image of a fatbin.
func (r *reader) readEntry(e entry) (code, error) {
	if e.Kind == kindLTO || e.Key != 0 || e.Flags&flagsPacked&^(flagLZ4|flagZstd) != 0 {
		return code{partial: true}, nil
	}
	limit := e.UnpackedSize
	if r.Kernel == "" {
		limit = min(limit, glance)
	}
	for {
		data, err := r.unpack(e, limit)
		if err != nil {
			return code{}, err
		}
		found, err := readImage(e.image.Format, data, uint64(len(data)) == e.UnpackedSize)
		// A cubin with many long names has its release beyond the first glance.
		if err != nil || e.Kind != kindCubin || !found.cuda.IsZero() || limit >= min(e.UnpackedSize, zstdWindow) {
			return found, err
		}
		limit = min(e.UnpackedSize, zstdWindow)
	}
}

// readImage reads a whole image, or what it can from the start of one.
func readImage(format Format, data []byte, whole bool) (code, error) {
	switch {
	case format == MachineCode && !isCubin(data):
		return code{}, errors.New("it is not a cubin")
	case format == MachineCode && whole:
		_, found, err := parseCubin(data)
		return found, err
	case format == MachineCode:
		return glanceAtCubin(data), nil
	}
	text, err := parsePTX(bufio.NewReader(bytes.NewReader(data)), false)
	if !whole {
		text.partial, err = true, nil
	}
	return text.code, err
}

// unpack returns the first limit bytes of an entry's payload. It returns fewer
// when zstd refers further back than the decoder can follow.
func (r *reader) unpack(e entry, limit uint64) ([]byte, error) {
	if e.Flags&flagLZ4 != 0 {
		limit = e.UnpackedSize // a block unpacks only whole
	}
	if err := r.countUnpacked(limit); err != nil {
		return nil, err
	}
	switch {
	case e.Flags&flagLZ4 != 0:
		return unpackLZ4(e.payload, limit)
	case e.Flags&flagZstd != 0:
		return unpackZstd(e.payload, limit)
	}
	return readAt(e.payload, 0, int64(limit))
}

var errPacking = errors.New("it does not decompress")

func unpackLZ4(payload *io.SectionReader, size uint64) ([]byte, error) {
	if size > uint64(payload.Size())*lz4MaxRatio {
		return nil, errPacking
	}
	packed, err := readAt(payload, 0, payload.Size())
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if n, err := lz4.UncompressBlock(packed, data); err != nil || n != len(data) {
		return nil, errPacking
	}
	return data, nil
}

// unpackZstd presents the payload as an ELF file's compressed section, which is
// the standard library's only door to its zstd decoder. The usual module for
// zstd adds 0.15 ms to every start of nvshim, and so to every compile.
func unpackZstd(payload *io.SectionReader, limit uint64) ([]byte, error) {
	var front struct {
		File     elf.Header64
		Sections [2]elf.Section64
		Packing  elf.Chdr64
	}
	copy(front.File.Ident[:], elfMagic+"\x02\x01\x01") // 64-bit, little-endian, version 1
	front.File.Version = uint32(elf.EV_CURRENT)
	front.File.Shoff = uint64(binary.Size(front.File))
	front.File.Shentsize, front.File.Shnum = uint16(binary.Size(elf.Section64{})), uint16(len(front.Sections))
	front.Packing = elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: limit}
	front.Sections[1] = elf.Section64{
		Type:  uint32(elf.SHT_PROGBITS),
		Flags: uint64(elf.SHF_COMPRESSED),
		Off:   uint64(binary.Size(front) - binary.Size(front.Packing)),
		Size:  uint64(binary.Size(front.Packing)) + uint64(payload.Size()),
	}
	header, err := binary.Append(nil, binary.LittleEndian, front)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(prefixed{header, payload})
	if err != nil {
		return nil, err
	}
	data, _ := io.ReadAll(io.LimitReader(file.Sections[1].Open(), int64(limit)))
	if uint64(len(data)) < min(limit, zstdWindow) {
		return nil, errPacking
	}
	return data, nil
}

// prefixed reads as its front followed by its rest.
type prefixed struct {
	front []byte
	rest  io.ReaderAt
}

func (p prefixed) ReadAt(buffer []byte, offset int64) (int, error) {
	size := int64(len(p.front))
	n := copy(buffer, p.front[min(offset, size):])
	if n == len(buffer) {
		return n, nil
	}
	more, err := p.rest.ReadAt(buffer[n:], max(0, offset-size))
	return n + more, err
}
