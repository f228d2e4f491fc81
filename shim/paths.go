package shim

import (
	"os"
	"slices"
	"strings"

	"nvshim/shim/args"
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
