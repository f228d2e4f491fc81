package inspect

import "nvshim/toolchains"

// Release returns the CUDA release whose compiler made the machine code in a
// file, such as a libcudadevrt.a. It is zero when the file does not say.
func Release(path string) (toolchains.Version, error) {
	contents, err := Read(path, "")
	if err != nil {
		return toolchains.Version{}, err
	}
	var newest toolchains.Version
	for _, file := range contents.Files {
		if release := file.Release(); newest.Less(release) {
			newest = release
		}
	}
	return newest, nil
}

// Release returns the newest CUDA release that made machine code in the file, or zero.
func (f File) Release() toolchains.Version {
	var newest toolchains.Version
	for _, module := range f.Modules {
		if newest.Less(module.CUDA) {
			newest = module.CUDA
		}
	}
	return newest
}

// releaseOfISA returns the oldest CUDA release, from 10.0 on, whose driver compiles PTX of this ISA.
func releaseOfISA(isa toolchains.Version) toolchains.Version {
	release := toolchains.V(max(10, isa.Major+4), 0)
	for release.Minor < 99 && toolchains.PTXVersion(release).Less(isa) {
		release.Minor++
	}
	return release
}
