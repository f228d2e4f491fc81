package admission

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains/store"
)

// Guesses in MiB, for a file that has not been measured.
const (
	usualMemory = 600
	heavyMemory = 2500
)

// heavyLibraries make any file that uses them large.
var heavyLibraries = []string{"cutlass", "/torch/include", `\torch\include`}

// History holds the peaks of earlier compiles, where they were not as guessed.
type History struct {
	file, folder string
	guess        int
}

// HistoryOf returns the history of a source, which is known by its last two names
// because build folders come and go.
func HistoryOf(s store.Store, source string, includeDirs []string) History {
	source, _ = filepath.Abs(source)
	folder := filepath.Base(filepath.Dir(source))
	h := History{s.Path("peaks", store.Key(folder, filepath.Base(source))), s.Path("peaks", store.Key(folder)), usualMemory}
	for _, dir := range includeDirs {
		if slices.ContainsFunc(heavyLibraries, func(name string) bool { return strings.Contains(dir, name) }) {
			h.guess = heavyMemory
		}
	}
	return h
}

func readPeak(path string) int {
	text, _ := os.ReadFile(path)
	peak, _ := strconv.Atoi(string(text))
	return peak
}

// Estimate returns the memory to claim, in MiB: the file's own last peak, or
// else the highest of its neighbours'.
func (h History) Estimate() int {
	if own := readPeak(h.file); own > 0 {
		return own + own/8
	}
	return max(h.guess, readPeak(h.folder))
}

// Learn notes a compile's peak, if the estimate was far from it.
func (h History) Learn(estimate, peak int) {
	// So little memory means a cache hit or an early error, which says nothing.
	if peak < usualMemory/2 || peak <= estimate && peak > estimate/2 {
		return
	}
	_ = store.WriteFile(h.file, []byte(strconv.Itoa(peak)))
	if peak > max(h.guess, readPeak(h.folder)) {
		_ = store.WriteFile(h.folder, []byte(strconv.Itoa(peak)))
	}
}
