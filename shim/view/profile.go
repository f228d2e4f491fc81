package view

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// placeSettings are the profile's settings that say where the toolkit is.
var placeSettings = []string{
	"TOP", "CICC_PATH", "NVVMIR_LIBRARY_DIR", "LD_LIBRARY_PATH", "PATH", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES",
}

// profile returns an nvcc.profile that makes the view the toolkit, and keeps
// the real one's other settings.
func (b *builder) profile() string {
	lines := []string{
		"TOP = $(_HERE_)/..",
		"CICC_PATH = $(TOP)/nvvm/bin",
		"NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice",
		`INCLUDES += "-I$(TOP)/include" $(_SPACE_)`,
	}
	if b.headers["cccl/thrust/version.h"] != "" {
		lines = append(lines, cccl)
	}
	lines = append(lines, b.systemSettings()...)
	original, _ := os.ReadFile(filepath.Join(filepath.Dir(b.Toolkit.NVCC), "nvcc.profile"))
	for line := range strings.Lines(string(original)) {
		name, _, isSetting := strings.Cut(line, "=")
		if name = strings.Trim(name, " \t+?"); isSetting && !strings.HasPrefix(name, "#") && !slices.Contains(placeSettings, name) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
