// Package store keeps nvshim's own folder. Whatever appears in it appears
// whole, because it is built aside and renamed in.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// Store is the path of nvshim's own folder.
type Store string

// Open returns the store under the user's cache folder. Where that is missing,
// read-only or not the user's own, it is a private folder under the system's
// temporary one.
func Open() (Store, error) {
	cache, err := os.UserCacheDir()
	if err == nil {
		dir := filepath.Join(cache, "nvshim")
		if info, statErr := os.Stat(cache); statErr == nil && othersCanSwap(info) {
			err = fmt.Errorf("another user could replace what is in %s", cache)
		} else if err = makePrivate(dir, os.Stat); err == nil {
			return Store(dir), nil
		}
	}
	spare, spareErr := openSpare()
	if spareErr != nil {
		return "", fmt.Errorf("no usable cache folder: %w\nSet %s to a folder that only you can write", errors.Join(err, spareErr), LocationVariable)
	}
	return spare, nil
}

func openSpare() (Store, error) {
	base := os.TempDir()
	// pip and job schedulers give each build a TMPDIR of its own.
	if info, err := os.Stat("/tmp"); filepath.Separator == '/' && err == nil && info.Mode()&os.ModeSticky != 0 && writable("/tmp") == nil {
		base = "/tmp"
	}
	dir := filepath.Join(base, "nvshim-"+strconv.Itoa(os.Getuid()))
	return Store(dir), makePrivate(dir, os.Lstat)
}

func makePrivate(dir string, stat func(string) (os.FileInfo, error)) error {
	info, err := stat(dir)
	if err != nil {
		if err = os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if info, err = stat(dir); err != nil {
			return err
		}
	}
	if !info.IsDir() || !private(info) {
		return fmt.Errorf("%s is not a folder that only you can write", dir)
	}
	return writable(dir)
}

// ForCompilers returns a store whose paths can be handed to nvcc: s itself,
// unless its path holds a character that nvcc would split at or expand.
func (s Store) ForCompilers() (Store, error) {
	if IsPlainPath(string(s)) {
		return s, nil
	}
	spare, err := openSpare()
	if err != nil {
		return "", err
	}
	return Store(spare.Path("for-" + Key(string(s)))), nil
}

// IsPlainPath reports whether path survives nvcc, the shell that nvcc calls,
// CMake's lists and PATH.
func IsPlainPath(path string) bool {
	return !strings.ContainsAny(path, unsafeInPaths)
}

// Path joins names below the store.
func (s Store) Path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// Key returns a short name that identifies parts.
func Key(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, strconv.Itoa(len(part))+":"+part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// WriteFile replaces path with data in one step, making its folder if needed.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "*"+PartialSuffix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = robustio.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// PartialSuffix ends the name of anything that is still being built.
const PartialSuffix = ".partial"

// MakeDir ensures that dir is there and passes intact. If not, fill makes its
// content in another folder, which then takes dir's place. Concurrent callers
// wait for one of them to do so.
func MakeDir(dir string, intact func() bool, fill func(aside string) error) error {
	if intact() {
		return nil
	}
	unlock, err := Lock(dir)
	if err != nil {
		return err
	}
	defer unlock()
	if intact() {
		return nil
	}
	aside := dir + PartialSuffix
	defer func() { _ = robustio.RemoveAll(aside) }()
	if err := RemoveDir(dir); err != nil {
		return err
	}
	if err := os.Mkdir(aside, 0o755); err != nil {
		return err
	}
	if err := fill(aside); err != nil {
		return err
	}
	return robustio.Rename(aside, dir)
}

// RemoveDir takes dir away in one step, along with any leftover of an
// interrupted MakeDir. The caller holds dir's lock.
func RemoveDir(dir string) error {
	aside := dir + PartialSuffix
	if err := robustio.RemoveAll(aside); err != nil {
		return err
	}
	if err := robustio.Rename(dir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return robustio.RemoveAll(aside)
}

// SizeOf returns the bytes in the files below dir. Links count for nothing.
func SizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
