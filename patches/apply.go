package patches

import (
	"fmt"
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

// Tree is a folder to patch: the names of its files, with / as the separator,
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

// change returns the patched text, or for a Mismatch what is wrong with the file.
func (f File) change(text string) (patched string, outcome Outcome, fault string) {
	if f.Fixed != "" && Contains(text, f.Fixed) {
		return text, AlreadyFixed, ""
	}
	if f.Needs != "" && !Contains(text, f.Needs) {
		return text, NotApplicable, ""
	}
	patched, outcome = text, NotApplicable
	tokens := tokenize(patched)
	for _, unsafe := range f.Unsafe {
		if len(find(tokens, unsafe)) > 0 {
			return text, Mismatch, fmt.Sprintf("has %q, which the patch is not safe for", unsafe)
		}
	}
	for _, edit := range f.Edits {
		pending, done := edit.places(tokens)
		if len(pending) > 0 {
			patched = edit.rewrite(patched, pending)
			tokens = tokenize(patched)
		} else if !done && !edit.Optional {
			return text, Mismatch, fmt.Sprintf("has no %q", edit.Find)
		}
		if done || len(pending) > 0 {
			outcome = AlreadyFixed
		}
	}
	if len(f.Edits) > 0 && outcome == NotApplicable {
		return text, NotApplicable, ""
	}
	if patched = f.surround(patched); patched != text {
		return patched, Applied, ""
	}
	return text, AlreadyFixed, ""
}

// surround adds Prepend and Append in the file's own line ends.
func (f File) surround(text string) string {
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	block := func(lines, lineEnd string) string {
		return strings.ReplaceAll(strings.TrimRight(lines, "\n")+"\n", "\n", lineEnd)
	}
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	if f.Prepend != "" && !strings.Contains(plain, block(f.Prepend, "\n")) {
		text = block(f.Prepend, lineEnd) + "#line 1" + lineEnd + text
	}
	if f.Append != "" && !strings.Contains(plain, block(f.Append, "\n")) {
		// A macro's last backslash would swallow the first new line.
		for !strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\\"+lineEnd) {
			text += lineEnd
		}
		text += block(f.Append, lineEnd)
	}
	return text
}

// places returns where the edit is still to be made, and whether it already
// stands anywhere.
func (e Edit) places(tokens []token) (pending []span, done bool) {
	result := e.Before + " " + e.Find + " " + e.After
	if e.Replace != nil {
		result = *e.Replace
	}
	finished := find(tokens, result)
	next := 0
	for _, place := range find(tokens, e.Find) {
		for next < len(finished) && finished[next].end < place.end {
			next++
		}
		if next == len(finished) || finished[next].start > place.start {
			pending = append(pending, place)
		}
	}
	return pending, len(finished) > 0 || result == ""
}

func (e Edit) rewrite(text string, places []span) string {
	var out strings.Builder
	from := 0
	for _, place := range places {
		out.WriteString(text[from:place.start])
		old := text[place.start:place.end]
		if e.Replace != nil {
			out.WriteString(*e.Replace + lineEnds(old))
		} else {
			out.WriteString(strings.TrimSpace(e.Before + " " + old + " " + e.After))
		}
		from = place.end
	}
	return out.String() + text[from:]
}

// lineEnds returns text's line breaks, with the backslashes that continue a macro.
func lineEnds(text string) string {
	var ends strings.Builder
	for line := range strings.Lines(text) {
		for _, end := range []string{"\\\r\n", "\\\n", "\r\n", "\n"} {
			if strings.HasSuffix(line, end) {
				ends.WriteString(end)
				break
			}
		}
	}
	return ends.String()
}

// CheckExamples reports the first example that the patch does not reproduce.
func (k *Kind) CheckExamples() error {
	for _, example := range k.Examples {
		changed, results, err := Apply(Catalogue{k}, example.Facts, TreeOf(map[string]string{example.Path: example.Before}))
		if err != nil {
			return err
		}
		got, ok := changed[example.Path]
		if !ok {
			got = example.Before
		}
		// What is prepended or appended stands in the patch already.
		if results[0].Outcome == Mismatch || !strings.Contains(got, example.After) {
			return fmt.Errorf("example for %s: %s %s; the result is:\n%s", example.Path, results[0].Outcome, results[0].Detail, got)
		}
	}
	return nil
}
