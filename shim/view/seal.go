package view

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// fingerprint changes when a file in the view is added, removed or written.
func (d Dir) fingerprint() string {
	hash := sha256.New()
	_ = filepath.WalkDir(string(d), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == d.seal() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(hash, path[len(d):], info.Size(), info.Mode(), info.ModTime().Unix())
		}
		return err
	})
	return hex.EncodeToString(hash.Sum(nil))
}

func (d Dir) intact() bool {
	seal, err := os.ReadFile(d.seal())
	return err == nil && string(seal) == d.fingerprint()
}
