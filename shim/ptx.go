package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"nvshim/shim/launch"
	"nvshim/toolchains"
)

// lowerPTX gives PTX output the version that the target's driver knows, where
// ptxas agrees that the code needs nothing newer.
func (c *Compile) lowerPTX(a *attempt) (warnings []toolchains.Change, err error) {
	if a.PTXVersion.IsZero() {
		return nil, nil
	}
	for _, path := range a.Outputs() {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		original, err := os.ReadFile(path)
		header := regexp.MustCompile(`(?m)^\.version\s+([\d.]+)\s+\.target\s+(\w+)`).FindSubmatchIndex(original)
		if err != nil || header == nil {
			continue
		}
		lowered := string(original[:header[2]]) + a.PTXVersion.String() + string(original[header[3]:])
		complaint, err := c.assemble(lowered, string(original[header[4]:header[5]]))
		if err != nil {
			return nil, err
		}
		if complaint != "" {
			warnings = append(warnings, toolchains.Change{ID: "ptx-newer-than-driver", Warning: true, Text: fmt.Sprintf(
				"%s will not load on the CUDA %s driver (%s); update the driver", path, c.setup.Target.Driver, complaint)})
		} else if err := os.WriteFile(path, []byte(lowered), 0o666); err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

// assemble returns ptxas's first complaint about some PTX, if it has one.
func (c *Compile) assemble(ptx, target string) (complaint string, err error) {
	scratch, err := os.MkdirTemp("", "nvshim-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	input := filepath.Join(scratch, "lowered.ptx")
	if err := os.WriteFile(input, []byte(ptx), 0o600); err != nil {
		return "", err
	}
	words := []string{"--compile-only", "--opt-level=0", "--gpu-name=" + target, "--output-file", filepath.Join(scratch, "cubin"), input}
	result, err := launch.Capture(launch.Command{Path: c.setup.View.Tool("ptxas"), Args: words, Env: c.machine.env})
	if err != nil || result.OK() {
		return "", err
	}
	if result.Interrupted {
		result.Exit()
	}
	complaint, _, _ = strings.Cut(strings.ReplaceAll(result.Text(), scratch+string(filepath.Separator), ""), "\n")
	return "ptxas: " + strings.TrimSpace(strings.TrimPrefix(complaint, "ptxas")), nil
}
