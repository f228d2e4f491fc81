package view

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

func headersOf(toolkit toolchains.Toolkit, libraries []toolchains.Library) (Files, error) {
	headers := Files{}
	for _, dir := range toolkit.Includes {
		wanted := everything
		if slices.Contains(toolkit.SharedDirs, dir) {
			wanted = toolchains.IsCUDAHeader
		}
		// conda also installs CUDA 13's cccl folder unpacked; nvcc's own copy must be the only one.
		hasCCCL := headers["cccl/thrust/version.h"] != ""
		err := headers.addTree(dir, func(entry string) bool {
			isSecondCopy := hasCCCL && slices.Contains([]string{"cub", "cuda", "thrust"}, entry)
			return wanted(entry) && !isSecondCopy
		})
		if err != nil {
			return nil, err
		}
	}
	for _, library := range libraries {
		if err := headers.addTree(library.Include, library.Kind().OwnsHeader); err != nil {
			return nil, err
		}
	}
	return headers, nil
}

func libsOf(toolkit toolchains.Toolkit, libraries []toolchains.Library) Files {
	libs := Files{}
	for _, dir := range toolkit.LibDirs {
		shared := slices.Contains(toolkit.SharedDirs, dir)
		libs.addEntries(dir, "", func(entry string) bool {
			return entry != "stubs" && entry != "x64" && entry != "Win32" && (!shared || toolchains.IsCUDALib(toolchains.LinkName(entry)))
		})
		libs.addEntries(filepath.Join(dir, "stubs"), "stubs/", everything)
	}
	for _, library := range libraries {
		libs.addEntries(library.Lib, "", func(entry string) bool { return library.Kind().OwnsLib(toolchains.LinkName(entry)) })
	}
	// Wheels ship libcudnn.so.9 but not the libcudnn.so that -lcudnn looks for.
	for _, name := range libs.Names() {
		if stem, _, versioned := strings.Cut(name, ".so."); versioned && libs[stem+".so"] == "" {
			libs[stem+".so"] = libs[name]
		}
	}
	return libs
}

var toolNames = []string{
	"__nvcc_device_query", "bin2c", "cicc", "compute-sanitizer", "crt", "cu++filt", "cuda-gdb", "cudafe++", "cuobjdump",
	"fatbinary", "nvdisasm", "nvlink", "nvprune", "ptxas", "tileiras",
}

func toolsOf(toolkit toolchains.Toolkit) Files {
	tools := Files{}
	for _, dir := range toolkit.BinDirs {
		shared := slices.Contains(toolkit.SharedDirs, dir)
		tools.addEntries(dir, "", func(entry string) bool {
			name := environ.ProgramName(entry)
			// Users link a gcc into the toolkit to please nvcc, which would override the chosen one.
			if _, isDriver := probe.ParseDriver(name); isDriver || name == "nvcc" || name == "nvcc.profile" {
				return false
			}
			return !shared || slices.Contains(toolNames, name)
		})
	}
	return tools
}

// extrasOf returns the toolkit's other parts that callers look for.
func extrasOf(toolkit toolchains.Toolkit) Files {
	extras := Files{}
	if toolkit.Layout == "nvidia" && len(toolkit.SharedDirs) == 0 {
		extras.addEntries(toolkit.Root, "", func(entry string) bool {
			return slices.Contains([]string{"extras", "nvml", "version.json", "version.txt"}, entry)
		})
	}
	if nvvm := filepath.Dir(toolkit.Libdevice); filepath.Base(nvvm) == "nvvm" {
		extras["nvvm"] = nvvm
	} else if toolkit.Libdevice != "" && toolkit.CICC != "" {
		extras["nvvm/libdevice"], extras[environ.Exe("nvvm/bin/cicc")] = toolkit.Libdevice, toolkit.CICC
	}
	return extras
}
