package shim

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/headers"
	"nvshim/toolchains"
)

// A compile is not worth delaying for more than this.
const (
	maxScannedFiles = 24
	maxScannedBytes = 32 << 10
)

// includesCUDA reports whether a host compile's sources, or the first of their
// own headers, include one of CUDA's.
func includesCUDA(dialect args.Dialect, line args.Line) bool {
	queue := slices.Concat(line.Sources(), line.Values("-include"))
	dirs := args.Items(dialect, line, "-I", "-iquote")
	buffer := make([]byte, maxScannedBytes)
	for i := 0; i < min(len(queue), maxScannedFiles); i++ {
		var found []string
		for text := range bytes.Lines(readStart(queue[i], buffer)) {
			header, quoted, _ := headers.IncludedBy(text)
			if header == "" {
				continue
			}
			own := ""
			if quoted {
				own = findHeader(header, append([]string{filepath.Dir(queue[i])}, dirs...))
			}
			if top, _, _ := strings.Cut(header, "/"); own == "" && toolchains.IsCUDAHeader(top) {
				return true
			}
			if own != "" && !slices.Contains(queue[:i+1], own) {
				found = append(found, own)
			}
		}
		// Depth first: a project's common header is seldom far below its first include.
		queue = slices.Insert(queue, i+1, found...)
	}
	return false
}

// readStart leaves pipes alone, since what is read from one is gone.
func readStart(path string, buffer []byte) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	n, _ := io.ReadFull(file, buffer)
	return buffer[:n]
}

func findHeader(header string, dirs []string) string {
	for _, dir := range dirs {
		if path := filepath.Join(dir, header); (machine{}).Exists(path) {
			return path
		}
	}
	return ""
}
