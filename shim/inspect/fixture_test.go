package inspect

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/pierrec/lz4/v4"

	"nvshim/toolchains"
)

// These builders write the formats from scratch, so the tests need no toolkit.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(values ...any) (data []byte) {
	for _, value := range values {
		data = must(binary.Append(data, binary.LittleEndian, value))
	}
	return data
}

type named struct {
	name string
	data []byte
}

func elfOf(header elf.Header64, sections ...named) []byte {
	sections = slices.Insert(sections, 0, named{}, named{name: ".shstrtab"})
	table := make([]elf.Section64, len(sections))
	for i, section := range sections {
		table[i].Name = uint32(len(sections[1].data))
		sections[1].data = append(sections[1].data, section.name+"\x00"...)
	}
	var body []byte
	for i := 1; i < len(sections); i++ {
		kind := elf.SHT_PROGBITS
		if strings.HasSuffix(sections[i].name, "strtab") {
			kind = elf.SHT_STRTAB
		} else if sections[i].name == ".symtab" {
			kind, table[i].Link = elf.SHT_SYMTAB, uint32(i-1)
		}
		table[i].Type, table[i].Off, table[i].Size = uint32(kind), uint64(64+len(body)), uint64(len(sections[i].data))
		body = append(body, sections[i].data...)
	}
	copy(header.Ident[:], elfMagic+"\x02\x01\x01")
	header.Shoff, header.Shentsize, header.Shnum, header.Shstrndx = uint64(64+len(body)), 64, uint16(len(table)), 1
	return encode(header, body, table)
}

func hostELF(sections ...named) []byte {
	return elfOf(elf.Header64{Machine: uint16(elf.EM_X86_64), Version: 1}, sections...)
}

// cubinOf writes a cubin as release cuda does, with padding bytes of code.
func cubinOf(cuda, target string, padding int, kernels ...string) []byte {
	release, arch := must(toolchains.ParseVersion(cuda)), must(toolchains.ParseArch(target))
	names, symbols := []byte("\x00.shstrtab\x00"), encode(elf.Sym64{})
	var sections []named
	for _, kernel := range kernels {
		symbols = encode(symbols, elf.Sym64{Name: uint32(len(names)), Info: byte(elf.STT_FUNC), Other: entrySymbol, Shndx: 1})
		names = append(names, kernel+"\x00"...)
		sections = append(sections, named{name: ".nv.constant0." + kernel})
	}
	sections = append(sections, named{".strtab", names}, named{".symtab", symbols})
	thisGPU := strings.Count(arch.Suffix, "a")
	header := elf.Header64{Machine: machineCUDA, Version: uint32(release.Major*10 + release.Minor),
		Flags: uint32(arch.Number + thisGPU*oldFlagThisGPU)}
	header.Ident[elf.EI_ABIVERSION] = newABI - 1
	if release.Major >= 13 {
		header.Ident[elf.EI_ABIVERSION], header.Version, header.Flags = newABI, 1, uint32(arch.Number<<8)
		sections = append(sections, named{".note", []byte("Cuda compilation tools, release " + cuda + ", V")},
			named{".nv.compat", []byte{4, 11, 4, 0, 2, compatThisGPU, 1, 0, 2, compatThisGPU, byte(thisGPU), 0}})
	}
	return elfOf(header, append(sections, named{".text", make([]byte, padding)})...)
}

func ptxOf(isa, target string, kernels ...string) []byte {
	text := fmt.Sprintf("// made for a test\n.version %s\n.target %s\n.address_size 64\n", isa, target)
	for _, kernel := range kernels {
		text += ".visible .entry " + kernel + "(.param .u64 p)\n{\n\tret;\n}\n"
	}
	return []byte(text)
}

func entryOf(kind uint16, target, isa string, packing uint64, payload []byte) []byte {
	arch, version := must(toolchains.ParseArch(target)), must(toolchains.ParseVersion(isa))
	header := entryHeader{Kind: kind, HeaderSize: 64, Arch: uint32(arch.Number),
		Major: uint16(version.Major), Minor: uint16(version.Minor),
		Flags: packing | map[string]uint64{"a": flagThisGPU, "f": flagThisFamily}[arch.Suffix]}
	if packing != 0 {
		header.UnpackedSize = uint64(len(payload))
		payload = pack(packing, payload)
		header.PackedSize = uint32(len(payload))
	}
	payload = append(payload, make([]byte, -len(payload)&7)...)
	header.Size = uint64(len(payload))
	return encode(header, payload)
}

// pack uses only zstd's raw blocks; the tests on real toolkits cover the others.
func pack(packing uint64, data []byte) []byte {
	if packing == flagLZ4 {
		packed := make([]byte, lz4.CompressBlockBound(len(data)))
		return packed[:must(lz4.CompressBlock(data, packed, nil))]
	}
	packed := encode([]byte("\x28\xb5\x2f\xfd\xa0"), uint32(len(data)))
	for block := range slices.Chunk(data, 128<<10) {
		packed = slices.Concat(packed, encode(uint32(len(block) << 3))[:3], block)
	}
	return append(packed, 1, 0, 0)
}

func machineCode(cuda, target string, kernels ...string) []byte {
	return entryOf(kindCubin, target, "1.7", 0, cubinOf(cuda, target, 0, kernels...))
}

func ptx(isa, target string, kernels ...string) []byte {
	return entryOf(kindPTX, target, isa, flagLZ4, ptxOf(isa, target, kernels...))
}

func fatbinOf(entries ...[]byte) []byte {
	body := slices.Concat(entries...)
	return encode([]byte(fatbinMagic), uint16(1), uint16(16), uint64(len(body)), body)
}

func objectOf(fatbins ...[]byte) []byte {
	return hostELF(named{".nv_fatbin", bytes.Join(fatbins, make([]byte, 8))})
}

func coffOf(linked bool, section string, data []byte) []byte {
	header := pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 2}
	var front, optional []byte
	if linked {
		front = encode([]byte("MZ"), [58]byte{}, uint32(96), [32]byte{}, []byte("PE\x00\x00"))
		optional = encode(pe.OptionalHeader64{Magic: 0x20b, NumberOfRvaAndSizes: 16})
		header.SizeOfOptionalHeader = uint16(len(optional))
	}
	sections := []pe.SectionHeader32{{Name: [8]byte{'.', 'b', 's', 's'}}, {
		VirtualSize: uint32(len(data)), SizeOfRawData: uint32(len(data)),
		PointerToRawData: uint32(len(encode(front, header, optional)) + 80)}}
	copy(sections[1].Name[:], section)
	return encode(front, header, optional, sections, data)
}

func arOf(members ...named) []byte {
	archive := []byte(arMagic)
	for _, member := range members {
		archive = fmt.Appendf(archive, "%-48s%-10d`\n%s", member.name, len(member.data), member.data)
		archive = append(archive, "\n"[:len(archive)%2]...)
	}
	return archive
}

func zipOf(members ...named) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, member := range members {
		must(must(writer.Create(member.name)).Write(member.data))
	}
	must(0, writer.Close())
	return archive.Bytes()
}

func readBytes(data []byte, kernel string) (*Contents, error) {
	r := &reader{Contents: Contents{Kernel: kernel}}
	return &r.Contents, r.readData("in", sectionOf(data), 0, false)
}

// listing spells contents as "path: images; path: images".
func listing(contents *Contents) string {
	var files []string
	for _, file := range contents.Relevant() {
		files = append(files, file.Path+": "+strings.Join(Spell(file.Code(MachineCode, PTX, LTO)), " "))
	}
	return strings.Join(files, "; ")
}
