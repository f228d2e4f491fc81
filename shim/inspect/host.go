package inspect

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	elfMagic = "\x7fELF"
	// bigObjectMagic starts an object from cl's /bigobj, which package pe does not read.
	bigObjectMagic = "\x00\x00\xff\xff\x02\x00"
)

// hostSection is a section of a host binary.
type hostSection struct {
	name         string
	offset, size uint64
}

func (r *reader) readELF(data *io.SectionReader) ([]Module, error) {
	file, err := elf.NewFile(data)
	if err != nil {
		return nil, err
	}
	var sections []hostSection
	for _, section := range file.Sections {
		// A separate debug file keeps the sections' names without their bytes.
		if section.Type != elf.SHT_NOBITS {
			sections = append(sections, hostSection{section.Name, section.Offset, section.FileSize})
		}
	}
	return r.readSections(data, sections)
}

func isPE(head []byte) bool {
	if len(head) < 64 || string(head[:2]) != "MZ" {
		return false
	}
	signature := uint64(binary.LittleEndian.Uint32(head[60:]))
	return signature < uint64(len(head)) && bytes.HasPrefix(head[signature:], []byte("PE\x00\x00"))
}

// isCOFF recognises a 64-bit Windows object. Those have no magic number, so it
// also requires a header as compilers write it and a first section's name.
func isCOFF(head []byte) bool {
	if len(head) < 60 {
		return false
	}
	machine := binary.LittleEndian.Uint16(head)
	return (machine == pe.IMAGE_FILE_MACHINE_AMD64 || machine == pe.IMAGE_FILE_MACHINE_ARM64) &&
		binary.LittleEndian.Uint16(head[16:]) == 0 && (head[20] == '.' || head[20] == '/')
}

func (r *reader) readPE(data *io.SectionReader) ([]Module, error) {
	file, err := pe.NewFile(data)
	if err != nil {
		return nil, err
	}
	var sections []hostSection
	for _, section := range file.Sections {
		size := section.Size
		if file.OptionalHeader != nil { // a linked file pads its sections
			size = min(size, section.VirtualSize)
		}
		if section.Offset != 0 {
			sections = append(sections, hostSection{section.Name, uint64(section.Offset), uint64(size)})
		}
	}
	return r.readSections(data, sections)
}

// readSections reads the sections that nvcc fills, whose names Microsoft's linker
// cuts to eight letters. Without those, code may still be embedded as data.
func (r *reader) readSections(data *io.SectionReader, sections []hostSection) ([]Module, error) {
	var modules []Module
	unclaimed := data.Size()
	for _, section := range sections {
		body, err := part(data, section.offset, section.size)
		if err != nil {
			return nil, err
		}
		relocatable := section.name == "__nv_relfatbin" || section.name == "__nv_rel"
		if !relocatable && section.name != ".nv_fatbin" && section.name != ".nv_fatb" {
			continue
		}
		if unclaimed -= body.Size(); unclaimed < 0 {
			return nil, errors.New("its sections overlap")
		}
		found, err := r.readFatbins(body)
		if err != nil {
			return nil, err
		}
		for _, module := range found {
			module.Relocatable = relocatable
			modules = append(modules, module)
		}
	}
	if slices.ContainsFunc(modules, func(m Module) bool { return !m.Empty }) {
		return modules, nil
	}
	// The search finds the empty modules again.
	embedded, err := r.readEmbedded(data)
	if err == nil && len(embedded) <= len(modules) {
		return modules, nil
	}
	return embedded, err
}
