package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestDependenciesPointOneWay(t *testing.T) {
	layers := []string{"cmd", "shim", "patches", "toolchains"}
	layerOf := func(path string) int {
		top, _, _ := strings.Cut(path, "/")
		return slices.Index(layers, top)
	}
	// These decide without touching the machine.
	pure := []string{"toolchains", "toolchains/lists", "toolchains/msvc", "shim/rules"}
	impure := []string{"os", "os/exec", "nvshim/toolchains/probe", "nvshim/toolchains/store", "nvshim/shim/launch"}
	imports := 0
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || layerOf(path) < 0 {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			own, isOwn := strings.CutPrefix(imported, "nvshim/")
			switch imports++; {
			case isOwn && layerOf(own) < layerOf(path):
				t.Errorf("%s imports %s from a higher layer", path, imported)
			case slices.Contains(pure, path[:strings.LastIndex(path, "/")]) && slices.Contains(impure, imported):
				t.Errorf("%s must stay pure, but imports %s", path, imported)
			}
		}
		return err
	})
	if err != nil || imports == 0 {
		t.Fatalf("read %d imports: %v", imports, err)
	}
}
