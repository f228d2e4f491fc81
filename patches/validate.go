package patches

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"nvshim/toolchains"
)

// Validate reports everything that is wrong with a kind.
func (k *Kind) Validate() error {
	faults := []error{
		require(k.Title != "", "title is missing"),
		require(k.Project == nil || k.Package == nil, "[project] and [package] exclude each other"),
		k.When.validate(),
		validateNames(k.Undeclared),
		validateSymptoms(k.Symptoms),
	}
	if k.Notable != nil {
		for _, condition := range *k.Notable {
			faults = append(faults, condition.validate())
		}
	}
	if k.Project != nil {
		faults = append(faults, validatePath(k.Project.Marker), require(k.Project.Contains != "", "[project] needs contains"))
	}
	if k.Package != nil {
		name := k.Package.Variable
		faults = append(faults, validatePath(k.Package.Include),
			require(name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r > 127 || !isWordByte(byte(r)) }),
				"[package] variable %q is not a variable's name", name))
	}
	for _, file := range k.Files {
		faults = append(faults, file.validate())
	}
	for _, retry := range k.Retries {
		faults = append(faults, retry.When.validate(), validateNames(retry.Undeclared), validateSymptoms(retry.Symptoms),
			require(len(retry.Symptoms)+len(k.Symptoms) > 0, "a [[retry]] needs symptoms"),
			require(retry.Action == "" || slices.Contains(Actions, retry.Action), "unknown action %q", retry.Action))
		for _, name := range slices.Concat(retry.Search, retry.Include) {
			faults = append(faults, validatePath(name))
		}
	}
	for _, example := range k.Examples {
		faults = append(faults, validatePath(example.Path))
	}
	return errors.Join(faults...)
}

func require(holds bool, format string, values ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, values...)
}

func validatePath(name string) error {
	_, globErr := path.Match(name, "")
	return require(fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `\:`) && globErr == nil,
		"path %q must stay inside the patched folder: relative, with / and without ..", name)
}

func validateNames(names []string) error {
	for _, name := range names {
		space, member := splitName(name)
		if _, err := regexp.Compile(member); err != nil || member == "" || regexp.QuoteMeta(space) != space {
			return fmt.Errorf("undeclared: %q is not a regular expression, alone or after one namespace, as in std::(min|max)", name)
		}
	}
	return nil
}

func validateSymptoms(symptoms []string) error {
	for _, symptom := range symptoms {
		pattern, err := regexp.Compile(symptom)
		if err != nil {
			return fmt.Errorf("symptom: %w", err)
		}
		if pattern.MatchString("") {
			return fmt.Errorf("symptom %q matches every line", symptom)
		}
	}
	return nil
}

func (c Condition) validate() error {
	faults := []error{
		require(slices.Contains([]string{"", "linux", "windows"}, c.OS), "os %q is not linux or windows", c.OS),
		require(slices.Contains([]string{"", "nvcc", "host"}, c.Tool), "tool %q is not nvcc or host", c.Tool),
	}
	for _, bounds := range []toolchains.Range{c.CUDA, c.GCC, c.Clang, c.MSVC, c.Glibc, c.Arch} {
		faults = append(faults, bounds.Validate())
	}
	return errors.Join(faults...)
}

func (f File) validate() error {
	changes := len(f.Edits) > 0 || f.Prepend != "" || f.Append != ""
	faults := []error{
		validatePath(f.Path),
		f.When.validate(),
		require(changes != (f.Create != ""), "%s needs either create, or edits, prepend or append", f.Path),
	}
	for _, edit := range f.Edits {
		newText := edit.Before + edit.After
		faults = append(faults,
			require(len(tokenize(edit.Find)) > 0, "an edit of %s has nothing to find", f.Path),
			require((edit.Replace != nil) != (newText != ""), "the edit of %q needs either replace, or before or after", edit.Find))
		if edit.Replace != nil {
			newText = *edit.Replace
		}
		faults = append(faults, require(!strings.Contains(newText, "\n"),
			"the edit of %q must be one line, to keep line numbers; use prepend or append", edit.Find))
	}
	return errors.Join(faults...)
}
