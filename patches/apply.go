package patches

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"nvshim/toolchains/textfile"
)

// Outcome says what a patch did.
type Outcome string

// The outcomes of a patch. Only Applied changes anything.
const (
	Applied       Outcome = "applied"
	AlreadyFixed  Outcome = "already fixed"
	NotApplicable Outcome = "not applicable"
	Mismatch      Outcome = "mismatch"
)

// Result is the outcome of one kind's patch.
type Result struct {
	Kind    *Kind
	Outcome Outcome
	Detail  string // for Mismatch: which file does not fit, and why
}

// Tree is a folder to patch: the names of its files, sorted and with / as the separator,
// and a way to read one.
type Tree struct {
	Names []string
	Read  func(name string) ([]byte, error)
}

// TreeOf returns a Tree of files held in memory.
func TreeOf(files map[string]string) Tree {
	return Tree{slices.Sorted(maps.Keys(files)), func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
}

// Apply returns the new text of each file that kinds change. A kind applies
// whole or not at all, and sees the changes of those before it.
func Apply(kinds Catalogue, facts Facts, tree Tree) (map[string]string, []Result, error) {
	changed := map[string]string{}
	results := make([]Result, len(kinds))
	for i, kind := range kinds {
		draft := maps.Clone(changed)
		var err error
		if results[i], err = kind.apply(facts, tree, draft); err != nil {
			return nil, nil, err
		}
		if results[i].Outcome == Applied {
			changed = draft
		}
	}
	return changed, results, nil
}

func (k *Kind) apply(facts Facts, tree Tree, draft map[string]string) (Result, error) {
	result := Result{Kind: k, Outcome: NotApplicable}
	note := func(outcome Outcome) {
		if outcome != NotApplicable && result.Outcome != Applied {
			result.Outcome = outcome
		}
	}
	for _, file := range k.Files {
		if !k.When.Holds(facts) || !file.When.Holds(facts) {
			continue
		}
		names := matching(file.Path, tree.Names, draft)
		if file.Create != "" {
			if len(names) > 0 {
				note(AlreadyFixed)
				continue
			}
			draft[file.Path] = file.Create
			note(Applied)
			continue
		}
		for _, name := range names {
			text, err := current(name, tree, draft)
			if err != nil {
				return result, err
			}
			text, outcome, fault := file.change(text)
			if outcome == Mismatch {
				return Result{k, Mismatch, name + " " + fault}, nil
			}
			if note(outcome); outcome == Applied {
				draft[name] = text
			}
		}
	}
	return result, nil
}

func matching(glob string, names []string, draft map[string]string) []string {
	if !strings.ContainsAny(glob, "*?[") {
		_, made := draft[glob]
		if _, exists := slices.BinarySearch(names, glob); exists || made {
			return []string{glob}
		}
		return nil
	}
	var found []string
	for _, name := range slices.AppendSeq(slices.Clip(names), maps.Keys(draft)) {
		if ok, _ := path.Match(glob, name); ok {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func current(name string, tree Tree, draft map[string]string) (string, error) {
	if text, ok := draft[name]; ok {
		return text, nil
	}
	data, err := tree.Read(name)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}
