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
