package ledger

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains/environ"
)

// adoptedMark, in a build script's output folder, says that the ledger knows of its kernels.
const adoptedMark = ".nvshim"

func mark(out string) { _ = os.WriteFile(filepath.Join(out, adoptedMark), nil, 0o666) }

// namedTarget returns the target folder that a command or its variables name.
func namedTarget(env environ.Env, words []string) string {
	target := env.Get("CARGO_TARGET_DIR")
	for i, word := range words {
		if value, joined := strings.CutPrefix(word, "--target-dir="); joined {
			target = value
		} else if word == "--target-dir" && i+1 < len(words) {
			target = words[i+1]
		}
	}
	if target != "" {
		target, _ = filepath.Abs(target)
	}
	return target
}

// usualTargets returns the target folders of the workspaces at or above places.
func usualTargets(places []string) []string {
	var targets []string
	for _, dir := range places {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, "Cargo.toml")); err == nil && !slices.Contains(targets, filepath.Join(dir, "target")) {
				targets = append(targets, filepath.Join(dir, "target"))
			}
		}
	}
	return targets
}

// expirePlainBuilds deals with kernels that cargo built without nvshim, and
// would otherwise keep. It returns their folders.
func expirePlainBuilds(target string) []string {
	var folders []string
	for _, pattern := range []string{"*/build/*/out", "*/*/build/*/out"} {
		names, _ := fs.Glob(os.DirFS(target), pattern)
		for _, name := range names {
			out := filepath.Join(target, name)
			kernels := plainKernels(out)
			for _, kernel := range kernels {
				entry{Folder: out, Cargo: true, Output: kernel}.expire()
			}
			if len(kernels) > 0 {
				mark(out)
				folders = append(folders, out)
			}
		}
	}
	return folders
}

// plainKernels lists what candle's kernel builders have compiled into out without nvshim.
func plainKernels(out string) []string {
	if _, err := os.Stat(filepath.Join(out, adoptedMark)); err == nil {
		return nil
	}
	entries, _ := os.ReadDir(out)
	var kernels []string
	for _, file := range entries {
		if slices.Contains([]string{".ptx", ".cubin", ".fatbin", ".o", ".obj"}, filepath.Ext(file.Name())) {
			kernels = append(kernels, filepath.Join(out, file.Name()))
		}
	}
	if len(kernels) == 0 {
		return nil
	}
	if record, _ := os.ReadFile(filepath.Join(out, "..", "output")); !bytes.Contains(record, []byte("CUDA_COMPUTE_CAP")) && !bytes.Contains(record, []byte(".cu\n")) {
		return nil
	}
	return kernels
}
