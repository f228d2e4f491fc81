package environ

import (
	"os"
	"path/filepath"
	"strings"
)

// Exe returns the file name of the program called name.
func Exe(name string) string {
	if Windows && !strings.EqualFold(filepath.Ext(name), ".exe") {
		return name + ".exe"
	}
	return name
}

// ProgramName returns what a program is called, given its path.
func ProgramName(path string) string {
	name := filepath.Base(path)
	if Windows {
		name = strings.ToLower(name)
	}
	return strings.TrimSuffix(name, ".exe")
}

// IsProgram reports whether path is a file that can be run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (Windows || info.Mode()&0o111 != 0)
}

// Find returns the first program called name on PATH for which wanted holds.
// A name with a folder is taken as it is. Relative PATH entries are passed
// over, so that nothing is run from the working folder unasked.
func (e Env) Find(name string, wanted func(path string) bool) (string, bool) {
	if filepath.Base(name) != name {
		path, err := filepath.Abs(Exe(name))
		return path, err == nil && IsProgram(path) && wanted(path)
	}
	for _, dir := range e.List("PATH") {
		if path := filepath.Join(dir, Exe(name)); filepath.IsAbs(dir) && IsProgram(path) && wanted(path) {
			return path, true
		}
	}
	return "", false
}

// Any accepts every program that Find meets.
func Any(string) bool { return true }
