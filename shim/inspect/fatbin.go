package inspect

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"nvshim/toolchains"
)

// NVIDIA does not publish this layout. The tests tagged "real" compare what is
// read here with what cuobjdump lists.
const fatbinMagic = "\x50\xed\x55\xba"

type fatbinHeader struct {
	Magic      [4]byte
	Version    uint16
	HeaderSize uint16
	Size       uint64 // of the entries that follow
}

type entryHeader struct {
	Kind         uint16
	_            uint16
	HeaderSize   uint32
	Size         uint64 // of the payload, with its padding
	PackedSize   uint32
	_            uint32
	Minor, Major uint16 // for PTX, its ISA
	Arch         uint32
	_            [2]uint32
	Flags        uint64
	Key          uint64 // not zero when the payload is scrambled
	UnpackedSize uint64
}

// The values of entryHeader.Kind, and the bits of its Flags.
const (
	kindPTX   = 1
	kindCubin = 2
	kindLTO   = 8

	flagLZ4        = 0x2000
	flagZstd       = 0x8000
	flagsPacked    = 0xf000 // with two methods that CUDA 11.8 to 13.2 do not use
	flagThisGPU    = 0x100000
	flagThisFamily = 0x200000
)

// entry is one image in a fatbin.
type entry struct {
	entryHeader
	image   Image
	payload *io.SectionReader
}

// readFatbins reads fatbins that follow one another, with the zeros that linkers put between them.
func (r *reader) readFatbins(data *io.SectionReader) ([]Module, error) {
	var modules []Module
	for offset := int64(0); ; {
		zeros, err := countZeros(io.NewSectionReader(data, offset, data.Size()-offset))
		if offset += zeros; err != nil || offset == data.Size() {
			return modules, err
		}
		module, size, err := r.readFatbin(io.NewSectionReader(data, offset, data.Size()-offset))
		if err != nil {
			return nil, err
		}
		if len(module.Images) > 0 {
			modules = append(modules, module)
		}
		offset += size
	}
}

func countZeros(data io.Reader) (int64, error) {
	stream := bufio.NewReader(data)
	for count := int64(0); ; count++ {
		b, err := stream.ReadByte()
		if b != 0 || errors.Is(err, io.EOF) {
			return count, nil
		}
		if err != nil {
			return 0, err
		}
	}
}

// readFatbin reads the fatbin at the start of data, and returns its size.
func (r *reader) readFatbin(data *io.SectionReader) (Module, int64, error) {
	var header fatbinHeader
	if err := binary.Read(data, binary.LittleEndian, &header); err != nil {
		return Module{}, 0, err
	}
	if string(header.Magic[:]) != fatbinMagic || header.Version != 1 || int(header.HeaderSize) < binary.Size(header) {
		return Module{}, 0, errors.New("a fatbin has no valid header")
	}
	body, err := part(data, uint64(header.HeaderSize), header.Size)
	if err != nil {
		return Module{}, 0, err
	}
	if err := r.countImage(); err != nil {
		return Module{}, 0, err
	}
	entries, err := r.readEntries(body)
	if err != nil {
		return Module{}, 0, err
	}
	module, err := r.moduleOfEntries(entries)
	return module, int64(header.HeaderSize) + body.Size(), err
}

func (r *reader) readEntries(body *io.SectionReader) ([]entry, error) {
	var entries []entry
	for offset := int64(0); offset < body.Size(); {
		var e entry
		err := binary.Read(io.NewSectionReader(body, offset, body.Size()-offset), binary.LittleEndian, &e.entryHeader)
		if err != nil {
			return nil, err
		}
		if int(e.HeaderSize) < binary.Size(e.entryHeader) {
			return nil, errors.New("an image in a fatbin has no valid header")
		}
		if e.payload, err = part(body, uint64(offset)+uint64(e.HeaderSize), e.Size); err != nil {
			return nil, err
		}
		if err := r.countImage(); err != nil {
			return nil, err
		}
		offset += int64(e.HeaderSize) + e.payload.Size()
		if e.Kind != kindCubin && e.Kind != kindPTX && e.Kind != kindLTO {
			continue
		}
		if err := e.describe(); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// describe fills in the image from the header.
func (e *entry) describe() (err error) {
	e.image = Image{Format: MachineCode, Compressed: e.Flags&flagsPacked != 0}
	switch e.Kind {
	case kindPTX:
		e.image.Format, e.image.ISA = PTX, toolchains.V(int(e.Major), int(e.Minor))
	case kindLTO:
		e.image.Format = LTO
	}
	suffix := ""
	if e.Flags&flagThisGPU != 0 {
		suffix = "a"
	} else if e.Flags&flagThisFamily != 0 {
		suffix = "f"
	}
	if e.image.Arch, err = archOf(e.Arch, suffix); err != nil {
		return err
	}
	if e.image.Compressed {
		if e.payload, err = part(e.payload, 0, uint64(e.PackedSize)); err != nil {
			return err
		}
	} else {
		e.UnpackedSize = e.Size
	}
	return checkImageSize(max(e.Size, e.UnpackedSize))
}

func archOf(number uint32, suffix string) (toolchains.Arch, error) {
	arch, err := toolchains.ParseArch(fmt.Sprint(number, suffix))
	if err != nil {
		return arch, fmt.Errorf("an image names architecture %d, which does not exist", number)
	}
	return arch, nil
}

// moduleOfEntries opens as few images as it can: all of them to find a kernel,
// but otherwise only enough to learn the release and whether any defines something.
func (r *reader) moduleOfEntries(entries []entry) (Module, error) {
	module := Module{Images: make([]Image, len(entries)), Empty: true}
	opened := false // some machine code has been read
	for i, e := range entries {
		module.Images[i] = e.image
		if r.Kernel == "" && !module.Empty && (opened || e.Kind != kindCubin) {
			continue
		}
		found, err := r.readEntry(e)
		if err != nil {
			return Module{}, fmt.Errorf("the image for %s: %w", e.image, err)
		}
		opened = opened || e.Kind == kindCubin && !found.cuda.IsZero()
		r.record(&module, i, found)
	}
	return module, nil
}
