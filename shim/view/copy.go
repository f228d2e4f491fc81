package view

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// CopyTo copies the files below dest, with changed giving the text of some.
func (f Files) CopyTo(dest string, changed map[string]string) error {
	made := ""
	for _, name := range f.Names() {
		if _, replaced := changed[name]; replaced {
			continue
		}
		path := filepath.Join(dest, name)
		if dir := filepath.Dir(path); dir != made {
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return err
			}
			made = dir
		}
		if err := copyFile(f[name], path, 0o644); err != nil {
			return err
		}
	}
	for name, text := range changed {
		if err := writeFile(filepath.Join(dest, name), text); err != nil {
			return err
		}
	}
	return nil
}

func linkOrCopy(source, dest string) error {
	if os.Link(source, dest) == nil {
		return nil
	}
	return copyFile(source, dest, 0o755)
}

func linkAll(dest string, files Files) error {
	if err := os.MkdirAll(dest, 0o755); err != nil {
		return err
	}
	for name, source := range files {
		path := filepath.Join(dest, name)
		if strings.Contains(name, "/") {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
		}
		if err := link(source, path); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

func copyFile(source, dest string, mode os.FileMode) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
