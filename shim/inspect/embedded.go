package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	searchChunk = 1 << 20
	ptxMarker   = "\n.version "
)

// readEmbedded finds GPU code that a program holds as plain data and hands to
// the driver itself, as Rust crates do with PTX and bin2c's users with cubins.
// Bytes that only resemble such code are passed over.
func (r *reader) readEmbedded(data *io.SectionReader) ([]Module, error) {
	var modules []Module
	var next int64 // what lies before has been read
	buffer := make([]byte, min(data.Size(), searchChunk+sniffSize))
	for start := int64(0); start < data.Size(); start += searchChunk {
		chunk := buffer[:min(int64(len(buffer)), data.Size()-start)]
		if _, err := io.ReadFull(io.NewSectionReader(data, start, int64(len(chunk))), chunk); err != nil {
			return nil, err
		}
		for _, at := range candidates(chunk) {
			offset := start + int64(at)
			if offset < next || at >= searchChunk {
				continue
			}
			if err := r.countImage(); err != nil {
				return nil, err
			}
			module, size, err := r.readCandidate(chunk[at:], io.NewSectionReader(data, offset, data.Size()-offset))
			if _, tooLarge := errors.AsType[limitError](err); tooLarge {
				return nil, err
			}
			if err == nil && len(module.Images) > 0 {
				modules = append(modules, module)
			}
			next = offset + size
		}
	}
	return modules, nil
}

// candidates lists, in order, the places in chunk where a module may start.
func candidates(chunk []byte) []int {
	var places []int
	for _, marker := range []string{fatbinMagic, elfMagic, ptxMarker} {
		for from := 0; ; {
			i := bytes.Index(chunk[from:], []byte(marker))
			if i < 0 {
				break
			}
			places = append(places, from+i)
			from += i + len(marker)
		}
	}
	slices.Sort(places)
	return places
}

// readCandidate reads the module at the start of rest, and says how many bytes it covers.
func (r *reader) readCandidate(head []byte, rest *io.SectionReader) (Module, int64, error) {
	switch {
	case bytes.HasPrefix(head, []byte(fatbinMagic)):
		return r.readFatbin(rest)
	case isCubin(head):
		cubin, err := part(rest, 0, cubinSize(head))
		if err != nil {
			return Module{}, 0, err
		}
		module, err := r.readCubinModule(cubin)
		return module, cubin.Size(), err
	case bytes.HasPrefix(head, []byte(ptxMarker)):
		text, err := parsePTX(bufio.NewReader(io.LimitReader(rest, MaxImageSize)), true)
		// Compilers and libraries hold scraps of PTX that nothing loads as they are.
		if err != nil || len(text.kernels) == 0 {
			return Module{}, text.size, err
		}
		return r.moduleOf(text.image, text.code), text.size, nil
	}
	return Module{}, 0, nil
}
