package inspect

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"

	"nvshim/toolchains"
)

const (
	machineCUDA = 190
	// newABI came with Blackwell, and serves every architecture from CUDA 13 on.
	newABI = 8
	// entrySymbol marks a kernel in a symbol's Other field.
	entrySymbol = 0x10

	oldFlagThisGPU = 0x800
	newFlagThisGPU = 0x8
	// compatThisGPU is the record in section .nv.compat that replaces the flag in CUDA 13.
	compatThisGPU = 9
)

func cubinHeader(head []byte) (header elf.Header64, ok bool) {
	_, err := binary.Decode(head, binary.LittleEndian, &header)
	return header, err == nil && header.Machine == machineCUDA
}

func isCubin(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(elfMagic+"\x02\x01")) {
		return false
	}
	_, ok := cubinHeader(head)
	return ok
}

// cubinSize relies on a cubin's tables of headers coming last.
func cubinSize(head []byte) uint64 {
	h, _ := cubinHeader(head)
	return max(uint64(binary.Size(h)), h.Shoff+uint64(h.Shnum)*uint64(h.Shentsize), h.Phoff+uint64(h.Phnum)*uint64(h.Phentsize))
}

func (r *reader) readCubinFile(data *io.SectionReader) ([]Module, error) {
	module, err := r.readCubinModule(data)
	return []Module{module}, err
}

func (r *reader) readCubinModule(data *io.SectionReader) (Module, error) {
	if err := errors.Join(checkImageSize(uint64(data.Size())), r.countUnpacked(uint64(data.Size()))); err != nil {
		return Module{}, err
	}
	cubin, err := readAt(data, 0, data.Size())
	if err != nil {
		return Module{}, err
	}
	if cubinSize(cubin) > uint64(len(cubin)) {
		return Module{}, errCutShort
	}
	file, found, err := parseCubin(cubin)
	if err != nil {
		return Module{}, err
	}
	arch, err := cubinArch(cubin, file)
	return r.moduleOf(Image{Format: MachineCode, Arch: arch}, found), err
}

func parseCubin(cubin []byte) (*elf.File, code, error) {
	// Older cubins keep the CUDA release where package elf insists on version 1.
	header, _ := cubinHeader(cubin)
	header.Version = uint32(elf.EV_CURRENT)
	front, err := binary.Append(nil, binary.LittleEndian, header)
	if err != nil {
		return nil, code{}, err
	}
	file, err := elf.NewFile(prefixed{front, bytes.NewReader(cubin[len(front):])})
	if err != nil {
		return nil, code{}, err
	}
	for _, section := range file.Sections {
		// No tool writes these, and they would unpack outside the limits.
		if section.Flags&elf.SHF_COMPRESSED != 0 && section.Type != elf.SHT_PROGBITS {
			return nil, code{}, errors.New("a table in a cubin claims to be compressed")
		}
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, code{}, err
	}
	found := code{cuda: cubinRelease(cubin)}
	for _, symbol := range symbols {
		kind := elf.ST_TYPE(symbol.Info)
		if symbol.Section == elf.SHN_UNDEF || kind == elf.STT_SECTION || kind == elf.STT_NOTYPE {
			continue
		}
		found.defines = true
		if kind == elf.STT_FUNC && symbol.Other&entrySymbol != 0 {
			found.kernels = append(found.kernels, symbol.Name)
		}
	}
	return file, found, nil
}

// glanceAtCubin reads the start of a cubin. The sections' names come first, and
// each kernel has a section for its parameters.
func glanceAtCubin(head []byte) code {
	const parameters = "\x00.nv.constant0."
	found := code{cuda: cubinRelease(head), defines: true}
	for rest := head; ; {
		_, rest, _ = bytes.Cut(rest, []byte(parameters))
		end := bytes.IndexByte(rest, 0)
		if end < 0 {
			break
		}
		found.kernels, rest = append(found.kernels, string(rest[:end])), rest[end:]
	}
	// The symbols' names follow the sections', and start again with this one.
	found.partial = bytes.Count(head, []byte("\x00.shstrtab\x00")) < 2
	return found
}

// cubinRelease returns the CUDA release that made a cubin, or zero.
func cubinRelease(head []byte) toolchains.Version {
	if header, _ := cubinHeader(head); header.Ident[elf.EI_ABIVERSION] < newABI {
		if header.Version < 10 {
			return toolchains.Version{}
		}
		return toolchains.V(int(header.Version/10), int(header.Version%10))
	}
	// A note names the tool that wrote the cubin, in the words of its --version.
	_, rest, _ := bytes.Cut(head, []byte("compilation tools, release "))
	number, _, _ := bytes.Cut(rest[:min(len(rest), 16)], []byte(","))
	release, _ := toolchains.ParseVersion(string(number))
	return release
}

// cubinArch reads the architecture. A cubin does not record the suffix "f", and
// needs none: machine code runs on its whole family anyway.
func cubinArch(cubin []byte, file *elf.File) (toolchains.Arch, error) {
	header, _ := cubinHeader(cubin)
	number, thisGPU := header.Flags&0xff, header.Flags&oldFlagThisGPU != 0
	if file.ABIVersion >= newABI {
		number, thisGPU = header.Flags>>8&0xff, header.Flags&newFlagThisGPU != 0
	}
	if section := file.Section(".nv.compat"); section != nil {
		records, err := io.ReadAll(io.LimitReader(section.Open(), sniffSize))
		if err != nil {
			return toolchains.Arch{}, err
		}
		thisGPU = thisGPU || compatValue(records, compatThisGPU) != 0
	}
	if thisGPU {
		return archOf(number, "a")
	}
	return archOf(number, "")
}

// compatValue looks up a record: a form, an ID and two bytes, which are the
// value or, in the long form, the length of one.
func compatValue(records []byte, id byte) uint16 {
	const longForm = 4
	for len(records) >= 4 {
		size, value := 4, binary.LittleEndian.Uint16(records[2:])
		if records[0] == longForm {
			size += int(value)
		} else if records[1] == id {
			return value
		}
		records = records[min(size, len(records)):]
	}
	return 0
}
