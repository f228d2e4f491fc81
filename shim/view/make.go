package view

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"nvshim/patches"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

//go:embed gpus.cuh
var gpusHeader string

// Spec is everything that a view is made from.
type Spec struct {
	Toolkit   toolchains.Toolkit
	Libraries []toolchains.Library
	Catalogue patches.Catalogue `json:"-"`
	Facts     patches.Facts
	// Packages maps a patches.Package's variable to the folder of its headers.
	Packages map[string]string
	// StandIns names the host compiler's stand-ins.
	StandIns []string
	// CL is the real cl, on Windows.
	CL string `json:",omitempty"`
	// HostFolder is what HostLink leads to, if it is not empty.
	HostFolder string
	// Plan is the rest of what decides the compilers' output. Every plan has a view of its own.
	Plan any
}

type builder struct {
	Spec
	headers, libs, tools, extras Files
	packages                     map[string]Files
	self                         string
}

// Ensure returns the view for spec, and makes it if it is missing or damaged.
// record gives the content of its Record file.
func Ensure(facts, views store.Store, spec Spec, record func(Dir, []toolchains.Change) any) (Dir, error) {
	b := builder{Spec: spec, libs: libsOf(spec.Toolkit, spec.Libraries), tools: toolsOf(spec.Toolkit), extras: extrasOf(spec.Toolkit)}
	name, err := b.name(facts)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", spec.Toolkit, err)
	}
	dir := Dir(views.Path(ParentName, name))
	err = store.MakeDir(string(dir), dir.intact, func(path string) error {
		aside := Dir(path)
		patched, err := b.fill(aside)
		if err != nil {
			return err
		}
		text := store.Flatten(record(dir, patched))
		if err := errors.Join(writeFile(aside.Record(), string(text)), writeFile(aside.NameFile(), name)); err != nil {
			return err
		}
		return writeFile(aside.seal(), aside.fingerprint())
	})
	if err != nil {
		return "", &toolchains.Problem{
			Cause: fmt.Sprintf("cannot make the view of %s: %v", spec.Toolkit, err),
			Cure:  "A view takes about 35 MB. Free some space with `nvshim clean`, or set " + store.LocationVariable + " to another folder.",
		}
	}
	return dir, nil
}

// name depends on content and not on dates, so that it is the same on two
// machines with the same toolchain. It ends in a digit, since
// TransformerEngine strips some letters from the end of a toolkit's name.
func (b *builder) name(facts store.Store) (name string, err error) {
	if b.self, err = os.Executable(); err != nil {
		return "", err
	}
	if b.headers, err = headersOf(b.Toolkit, b.Libraries); err != nil {
		return "", err
	}
	contents := map[string]Files{"headers": b.headers, "self": {"nvshim": b.self}}
	b.packages = map[string]Files{}
	for variable, dir := range b.Packages {
		b.packages[variable] = Files{}
		contents["package "+variable] = b.packages[variable]
		if err := b.packages[variable].addTree(dir, everything); err != nil {
			return "", err
		}
	}
	digests := map[string]any{}
	for part, files := range contents {
		if digests[part], err = files.Digest(facts); err != nil {
			return "", err
		}
	}
	for _, kind := range b.Catalogue {
		if kind.Origin != patches.BuiltIn {
			digests["patch "+kind.ID] = kind.Text
		}
	}
	for _, tool := range []string{b.Toolkit.NVCC, b.Toolkit.CICC, b.tools[environ.Exe("ptxas")]} {
		digests["size "+tool] = store.StampOf(tool).Size
	}
	identity, err := json.Marshal([]any{b.Spec, digests, b.libs, b.tools, b.extras, b.profile()})
	return store.Key(string(identity)) + "-cuda" + b.Toolkit.Version.Release().String(), err
}

func (b *builder) fill(dir Dir) ([]toolchains.Change, error) {
	patched, err := b.copyPatched(dir.Include(), b.headers, (*patches.Kind).EditsToolkit)
	if err != nil {
		return nil, err
	}
	for variable, files := range b.packages {
		more, err := b.copyPatched(dir.Package(variable), files, func(kind *patches.Kind) bool {
			return kind.Package != nil && kind.Package.Variable == variable
		})
		if err != nil {
			return nil, err
		}
		patched = append(patched, more...)
	}
	if b.HostFolder != "" {
		b.extras[filepath.Base(dir.HostLink())] = b.HostFolder
	}
	compilerDir := dir.Path(probe.ViewCompilerDir)
	return patched, errors.Join(
		linkFolder(dir.Lib(), b.libs),
		linkAll(string(dir), b.extras),
		linkTools(dir.Bin(), compilerDir, b.tools),
		linkAll(compilerDir, Files{environ.Exe("nvcc"): b.Toolkit.NVCC}),
		linkAliases(dir),
		writeFile(filepath.Join(compilerDir, "nvcc.profile"), b.profile()),
		writeFile(filepath.Join(dir.Bin(), "nvcc.profile"), b.profile()),
		writeFile(filepath.Join(compilerDir, probe.ViewOrigin), b.Toolkit.NVCC),
		writeFile(dir.SetuptoolsConfig(), "[build_ext]\nforce = 1\n"),
		writeFile(dir.GPUsHeader(), gpusHeader),
		b.writeForcedIncludes(dir),
		b.writeNVTXStub(dir),
		b.placeStandIns(dir),
		b.writeVCVars(dir),
	)
}

func (b *builder) copyPatched(dest string, files Files, wanted func(*patches.Kind) bool) ([]toolchains.Change, error) {
	var kinds patches.Catalogue
	for _, kind := range b.Catalogue {
		if wanted(kind) {
			kinds = append(kinds, kind)
		}
	}
	changed, results, err := patches.Apply(kinds, b.Facts, files.Tree())
	if err != nil {
		return nil, err
	}
	return patches.Changes(results, b.Facts), files.CopyTo(dest, changed)
}

func (b *builder) writeForcedIncludes(dir Dir) error {
	for _, kind := range b.Catalogue {
		for _, retry := range kind.Retries {
			for _, header := range retry.Include {
				text := fmt.Sprintf("#ifdef __cplusplus\n#if __has_include(<%s>)\n#include <%[1]s>\n#endif\n#endif\n", header)
				if err := writeFile(dir.ForcedInclude(header), text); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeNVTXStub gives CMake's CUDA::nvToolsExt a file to find. NVTX 3 has only
// headers, and they need nothing but libdl.
func (b *builder) writeNVTXStub(dir Dir) error {
	const name = "libnvToolsExt.so"
	if environ.Windows || b.libs[name] != "" || b.headers["nvtx3/nvToolsExt.h"] == "" || b.Catalogue.Find("nvtx-removed") == nil {
		return nil
	}
	return writeFile(filepath.Join(dir.Lib(), name), "INPUT(-ldl)\n")
}

// placeStandIns copies the program in. The view then outlives an upgrade or a
// move of nvshim, and a cache in front sees another compiler for each plan.
func (b *builder) placeStandIns(dir Dir) error {
	if err := copyFile(b.self, dir.NVCC(), 0o755); err != nil {
		return err
	}
	for _, name := range b.StandIns {
		if err := os.MkdirAll(filepath.Dir(dir.StandIn(name)), 0o755); err != nil {
			return err
		}
		if err := linkOrCopy(dir.NVCC(), dir.StandIn(name)); err != nil {
			return err
		}
	}
	return nil
}
