package inspect

import (
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// code is what was learnt by opening an image.
type code struct {
	kernels []string
	defines bool // any function or variable
	partial bool // there may be more kernels
	cuda    toolchains.Version
}

// record adds what was found in one of a module's images.
func (r *reader) record(module *Module, image int, found code) {
	module.Empty = module.Empty && !found.defines && !found.partial
	if module.CUDA.Less(found.cuda) {
		module.CUDA = found.cuda
	}
	if module.known == nil && len(found.kernels) > 0 {
		module.known, module.Example = found.kernels, exampleOf(found.kernels)
	}
	if r.Kernel != "" {
		module.Images[image].Kernels = slices.Compact(slices.Sorted(slices.Values(r.match(found.kernels))))
		module.Images[image].Unread = found.partial
	}
}

// moduleOf makes a module of a single image.
func (r *reader) moduleOf(image Image, found code) Module {
	module := Module{Images: []Image{image}, Empty: true}
	r.record(&module, 0, found)
	return module
}

// markLinked tells the output of a device link by the kernels that it shares with its input.
func markLinked(modules []Module) {
	inputs := map[string]bool{}
	for _, module := range lists.Where(modules, func(m Module) bool { return m.Relocatable }) {
		for _, kernel := range module.known {
			inputs[kernel] = true
		}
	}
	for i := range modules {
		module := &modules[i]
		module.Linked = !module.Relocatable &&
			!slices.ContainsFunc(module.Images, func(image Image) bool { return image.Format != MachineCode }) &&
			slices.ContainsFunc(module.known, func(kernel string) bool { return inputs[kernel] })
		module.known = nil
	}
}
