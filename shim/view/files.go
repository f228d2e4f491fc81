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

// addEntries adds those of dir's own entries that are wanted and still missing.
func (f Files) addEntries(dir, prefix string, wanted func(entry string) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := prefix + entry.Name(); f[name] == "" && wanted(entry.Name()) {
			f[name] = filepath.Join(dir, entry.Name())
		}
	}
}
