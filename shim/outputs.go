package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/launch"
	"nvshim/toolchains"
)

// realPaths returns what turns the paths that the compiler was given back into
// the user's, or nil if they are the same.
func (a *attempt) realPaths() func(string) string {
	switch a.Phase {
	case args.Preprocess:
		return nil
	case args.Dependencies:
		return a.pathReplacer(forMake)
	}
	return a.pathReplacer(func(path string) string { return path })
}

func (a *attempt) pathReplacer(spell func(path string) string) func(string) string {
	var pairs []string
	for _, alias := range append(slices.Clip(a.aliases), [2]string{a.copy.Dir, a.copy.Root}) {
		if alias[0] != "" {
			pairs = append(pairs, spell(alias[0]), spell(alias[1]))
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...).Replace
}

func forMake(path string) string {
	return strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(path)
}

// dependencyFiles returns the files in which the attempt lists its headers.
func (a *attempt) dependencyFiles() []string {
	switch {
	case a.Line.Has("-MF"):
		return []string{a.Line.Value("-MF")}
	case a.Phase == args.Dependencies:
		return a.Outputs()
	case !a.Line.Has("-MD", "-MMD"):
		return nil
	}
	var files []string
	for _, output := range a.Outputs() {
		files = append(files, args.DependencyFileOf(output))
	}
	return files
}

// mendDependencyFile makes it name the user's sources, so that editing one rebuilds.
func (a *attempt) mendDependencyFile() error {
	replace := a.pathReplacer(forMake)
	if replace == nil {
		return nil
	}
	for _, path := range a.dependencyFiles() {
		if text, err := os.ReadFile(path); err == nil {
			if err := os.WriteFile(path, []byte(replace(string(text))), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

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
