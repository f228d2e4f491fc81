// Package inspect finds the GPU code in binaries, archives and folders, and
// judges whether a GPU and its driver can run it. It needs no toolkit.
package inspect

import (
	"errors"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// Format is the form that an image's code takes.
type Format string

// The formats of images.
const (
	MachineCode Format = "machine-code"
	PTX         Format = "ptx"
	LTO         Format = "lto" // intermediate code that the device link finishes
)

// Image is a module's code for one architecture.
type Image struct {
	Format     Format             `json:"format"`
	Arch       toolchains.Arch    `json:"architecture"`
	ISA        toolchains.Version `json:"ptx_isa,omitzero"`
	Compressed bool               `json:"compressed"`
	// Kernels holds the kernels that match the name being sought.
	Kernels []string `json:"kernels,omitempty"`
	// Unread is set when a kernel is sought and some of the image cannot be searched.
	Unread bool `json:"unread,omitempty"`
}

// String spells the image as nvcc's code= does.
func (i Image) String() string {
	switch i.Format {
	case PTX:
		return i.Arch.Virtual()
	case LTO:
		return "lto_" + i.Arch.Digits()
	default:
		return i.Arch.String()
	}
}

// Module is what the driver loads in one step: a fatbin, a cubin or a PTX text.
// The driver picks one of its images.
type Module struct {
	Images []Image `json:"images"`
	// CUDA is the release that made the machine code, if it says.
	CUDA toolchains.Version `json:"cuda,omitzero"`
	// Example is one of its kernels, by which a reader can tell the module.
	Example string `json:"example_kernel,omitempty"`
	// Empty modules define nothing, so no program misses them. nvcc adds one to
	// each program that it links, often for another architecture than the rest.
	Empty bool `json:"empty,omitempty"`
	// Relocatable modules are input to a device link (-rdc).
	Relocatable bool `json:"relocatable,omitempty"`
	// Linked modules are the output of a device link whose input the file still holds.
	Linked bool `json:"linked,omitempty"`

	known []string // the kernels seen in it, until the file's links are settled
}

// File is a file, or a member of an archive, that holds GPU code.
type File struct {
	Path    string   `json:"path"` // members are spelled "archive(member)"
	Modules []Module `json:"modules"`
}

// Contents is the GPU code below one path.
type Contents struct {
	Files []File
	// Kernel is the name that was sought, or empty.
	Kernel string
	// Similar holds a few kernels whose names contain Kernel without matching it.
	Similar []string
}

// Read lists the GPU code in a file or folder. Unless kernel is empty, it also
// searches each image for kernels of that mangled or plain name. Input that is
// damaged, of no known format or past a limit gives a *toolchains.Problem.
func Read(path, kernel string) (*Contents, error) {
	r := &reader{Contents: Contents{Kernel: kernel}}
	if err := r.readPath(path); err != nil {
		if problem, ok := errors.AsType[*toolchains.Problem](err); ok {
			problem.BadInput = true
		}
		return nil, err
	}
	return &r.Contents, nil
}

// Code lists the file's images of the given formats, oldest first and without
// repeats. It leaves out empty modules, unless there are no others, and the
// machine code that a device link has already chosen from.
func (f File) Code(formats ...Format) []Image {
	var images []Image
	finished := f.finished()
	for _, module := range withoutEmpty(f.Modules) {
		for _, image := range module.Images {
			spent := finished && module.Relocatable && image.Format != PTX
			if slices.Contains(formats, image.Format) && !spent {
				images = append(images, image)
			}
		}
	}
	return distinct(images)
}

// finished reports whether the file has code that needs no device link.
func (f File) finished() bool {
	return slices.ContainsFunc(f.Modules, func(m Module) bool { return !m.Relocatable && !m.Empty })
}

func distinct(images []Image) []Image {
	order := func(a, b Image) int {
		if a.Format != b.Format {
			rank := []Format{MachineCode, PTX, LTO}
			return slices.Index(rank, a.Format) - slices.Index(rank, b.Format)
		}
		return a.Arch.Compare(b.Arch)
	}
	sorted := slices.SortedFunc(slices.Values(images), order)
	return slices.CompactFunc(sorted, func(a, b Image) bool { return order(a, b) == 0 })
}

func withoutEmpty(modules []Module) []Module {
	if kept := lists.Where(modules, func(m Module) bool { return !m.Empty }); len(kept) > 0 {
		return kept
	}
	return modules
}
