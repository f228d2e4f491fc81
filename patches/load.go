package patches

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
	"nvshim/toolchains/textfile"
)

// MaxFileSize is the largest patch file that is read.
const MaxFileSize = 1 << 20

// BuiltIn is the Origin of the kinds that ship with nvshim.
const BuiltIn = "built-in"

const extension = ".toml"

//go:embed catalogue/*.toml
var builtIn embed.FS

// Catalogue is a set of kinds, ordered by ID.
type Catalogue []*Kind

// Load returns the built-in kinds together with those in userDir, unless that
// is empty. A user's file replaces the built-in one of the same name.
func Load(userDir string) (Catalogue, error) {
	var catalogue Catalogue
	if userDir != "" {
		var err error
		if catalogue, err = loadDir(userDir); err != nil {
			return nil, &toolchains.Problem{Cause: err.Error(), Cure: "Mend or remove that file, or name another folder with --patches.", BadInput: true}
		}
	}
	entries, err := builtIn.ReadDir("catalogue")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		id := strings.TrimSuffix(entry.Name(), extension)
		if catalogue.Find(id) != nil {
			continue
		}
		text, err := builtIn.ReadFile("catalogue/" + entry.Name())
		if err != nil {
			return nil, err
		}
		// Tests validate the built-in kinds, which spares each start their regular expressions.
		kind, err := decode(id, BuiltIn, string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		catalogue = append(catalogue, kind)
	}
	slices.SortFunc(catalogue, func(a, b *Kind) int { return strings.Compare(a.ID, b.ID) })
	return catalogue, nil
}

// UserFiles lists the patch files in dir.
func UserFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

func loadDir(dir string) (Catalogue, error) {
	paths, err := UserFiles(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of patches: %w", err)
	}
	var catalogue Catalogue
	for _, path := range paths {
		text, err := textfile.Read(path, MaxFileSize)
		if err != nil {
			return nil, fmt.Errorf("cannot read a patch: %w", err)
		}
		kind, err := Parse(strings.TrimSuffix(filepath.Base(path), extension), path, text)
		if err != nil {
			return nil, fmt.Errorf("broken patch %s: %w", path, err)
		}
		catalogue = append(catalogue, kind)
	}
	return catalogue, nil
}

// Parse reads and validates one kind.
func Parse(id, origin, text string) (*Kind, error) {
	kind, err := decode(id, origin, text)
	if err != nil {
		return nil, err
	}
	return kind, kind.Validate()
}

func decode(id, origin, text string) (*Kind, error) {
	kind := &Kind{ID: id, Origin: origin, Text: strings.ReplaceAll(text, "\r\n", "\n")}
	err := toml.NewDecoder(strings.NewReader(kind.Text)).DisallowUnknownFields().Decode(kind)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	kind.Symptoms = append(kind.Symptoms, complaintsOf(kind.Undeclared)...)
	for i, retry := range kind.Retries {
		kind.Retries[i].Symptoms = append(retry.Symptoms, complaintsOf(retry.Undeclared)...)
	}
	return kind, err
}

// Find returns the kind with this ID, or nil.
func (c Catalogue) Find(id string) *Kind {
	if i := slices.IndexFunc(c, func(kind *Kind) bool { return kind.ID == id }); i >= 0 {
		return c[i]
	}
	return nil
}

// Without returns the kinds whose IDs are not listed.
func (c Catalogue) Without(ids []string) Catalogue {
	return lists.Except(c, func(kind *Kind) bool { return slices.Contains(ids, kind.ID) })
}
