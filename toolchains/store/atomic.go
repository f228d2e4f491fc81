package store

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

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
