package view

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/patches"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// Files maps names, with / as the separator, to the files that they come from.
type Files map[string]string

const maxFolderDepth = 32

// Names returns the names in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Tree offers the files for patching.
func (f Files) Tree() patches.Tree {
	return patches.Tree{Names: f.Names(), Read: func(name string) ([]byte, error) { return os.ReadFile(f[name]) }}
}

// addTree adds everything below those of dir's entries that are wanted and that
// no earlier folder has supplied, so that two releases of a folder never mix.
func (f Files) addTree(dir string, wanted func(entry string) bool) error {
	taken := map[string]bool{}
	for name := range f {
		top, _, _ := strings.Cut(name, "/")
		taken[top] = true
	}
	return f.walk(dir, "", func(entry string) bool { return !taken[entry] && wanted(entry) })
}

func (f Files) walk(dir, prefix string, wanted func(entry string) bool) error {
	if strings.Count(prefix, "/") > maxFolderDepth {
		return fmt.Errorf("%s: folders are nested deeper than the limit of %d", dir, maxFolderDepth)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !wanted(entry.Name()) {
			continue
		}
		source, mode := filepath.Join(dir, entry.Name()), entry.Type()
		if mode&(os.ModeSymlink|os.ModeIrregular) != 0 {
			info, err := os.Stat(source)
			if err != nil || probe.SameFile(source, dir) {
				continue
			}
			mode = info.Mode()
		}
		if name := path.Join(prefix, entry.Name()); mode.IsRegular() {
			f[name] = source
		} else if mode.IsDir() {
			if err := f.walk(source, name, everything); err != nil {
				return err
			}
		}
	}
	return err
}

func everything(string) bool { return true }

// Digest identifies the files' names and content. It reads them only when stat
// says that one has changed.
func (f Files) Digest(s store.Store) (string, error) {
	names := f.Names()
	state := sha256.New()
	for _, name := range names {
		fmt.Fprintln(state, name, store.StampOf(f[name]))
	}
	return store.Remember(s, []string{"digest", string(state.Sum(nil))}, func(*store.Stamps) (string, error) {
		content, buffer := sha256.New(), make([]byte, 64<<10)
		for _, name := range names {
			file, err := os.Open(f[name])
			if err != nil {
				return "", err
			}
			size, err := io.CopyBuffer(content, struct{ io.Reader }{file}, buffer)
			if _ = file.Close(); err != nil {
				return "", err
			}
			fmt.Fprintln(content, name, size)
		}
		return hex.EncodeToString(content.Sum(nil)), nil
	})
}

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

// addEntries adds those of dir's own entries that are wanted and still missing.
func (f Files) addEntries(dir, prefix string, wanted func(entry string) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := prefix + entry.Name(); f[name] == "" && wanted(entry.Name()) {
			f[name] = filepath.Join(dir, entry.Name())
		}
	}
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
