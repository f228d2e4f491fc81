package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// mention is a word of a build's command that names a real toolkit, and so
// would lead the build around nvshim.
type mention struct {
	index        int
	prefix, path string
	nvcc         string
}

// mentionsIn finds a full path of nvcc as the program, and settings such as
// CUDAPATH=DIR, -DCMAKE_CUDA_COMPILER=NVCC and --with-cuda=DIR.
func mentionsIn(command []string) []mention {
	var mentions []mention
	for i, word := range command {
		name, path, isSetting := strings.Cut(word, "=")
		lower, prefix := strings.ToLower(name), name+"="
		if i == 0 {
			path, prefix = word, ""
		} else if !isSetting || !strings.Contains(lower, "cuda") && !strings.Contains(lower, "nvcc") || strings.Contains(lower, "host") {
			continue
		}
		isNVCC := environ.ProgramName(path) == "nvcc"
		if !filepath.IsAbs(path) || !isNVCC && (i == 0 || !probe.Exists(path, "bin")) {
			continue
		}
		if nvcc, found := (&probe.Prober{}).NVCCAt(path); found {
			mentions = append(mentions, mention{i, prefix, path, nvcc})
		}
	}
	return mentions
}

// Redirect returns the command with the view in place of any toolkit that it names.
func (r *Resolution) Redirect(command []string) ([]string, []toolchains.Change) {
	command = slices.Clone(command)
	var changes []toolchains.Change
	for _, m := range mentionsIn(command) {
		replacement := string(r.View)
		if environ.ProgramName(m.path) == "nvcc" {
			replacement = r.View.NVCC()
		}
		if replacement != m.path {
			changes = append(changes, toolchains.Change{ID: toolchains.ViewID, Text: fmt.Sprintf("sent %s to nvshim's view of %s", command[m.index], r.Toolkit)})
			command[m.index] = m.prefix + replacement
		}
	}
	return command, changes
}
