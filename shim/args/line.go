// Package args parses compilers' command lines without loss: a Line that is
// not edited gives back exactly the words that it was parsed from.
package args

import (
	"slices"
	"strings"

	"nvshim/toolchains/lists"
)

// The names of arguments that are not known options.
const (
	Input   = "<input>"
	Unknown = "<unknown>"
)

// Arg is one option with its value, or one input.
type Arg struct {
	// Name is the option's short spelling, such as "-I", however it was written.
	Name string
	// Value is the option's value. For Input and Unknown it is the word itself.
	Value string
	Words []string

	from *optionsFile
}

// optionsFile is a reference to a file of arguments, which stays a reference
// for as long as none of its arguments is edited.
type optionsFile struct {
	words []string
	count int
}

// Line is a command line, with its options files expanded.
type Line []Arg

// Words returns the line as a compiler takes it.
func (l Line) Words() []string {
	words := make([]string, 0, len(l)+8)
	for i := 0; i < len(l); {
		file, end := l[i].from, i+1
		for file != nil && end < len(l) && l[end].from == file {
			end++
		}
		if file != nil && end-i == file.count {
			words = append(words, file.words...)
		} else {
			for _, arg := range l[i:end] {
				words = append(words, arg.Words...)
			}
		}
		i = end
	}
	return words
}

// Inlined returns the line with no reference to an options file.
func (l Line) Inlined() Line {
	inlined := slices.Clone(l)
	for i := range inlined {
		inlined[i].from = nil
	}
	return inlined
}

// Is reports whether the argument has one of the names.
func (a Arg) Is(names ...string) bool { return slices.Contains(names, a.Name) }

func (a Arg) String() string { return strings.Join(a.Words, " ") }

// Has reports whether any argument has one of the names.
func (l Line) Has(names ...string) bool { return l.LastIndex(names...) >= 0 }

// LastIndex returns the place of the last argument with one of the names, or -1.
func (l Line) LastIndex(names ...string) int {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i].Is(names...) {
			return i
		}
	}
	return -1
}

// Value returns the value of the last argument called name, which is the one that counts.
func (l Line) Value(name string) string {
	if i := l.LastIndex(name); i >= 0 {
		return l[i].Value
	}
	return ""
}

// Values returns the values of all arguments with one of the names.
func (l Line) Values(names ...string) []string {
	var values []string
	for i := range l {
		if l[i].Is(names...) {
			values = append(values, l[i].Value)
		}
	}
	return values
}

// Without returns the line less the arguments with one of the names.
func (l Line) Without(names ...string) Line {
	return lists.Except(l, func(arg Arg) bool { return arg.Is(names...) })
}

// With returns the line with more arguments at its end.
func (l Line) With(more ...Arg) Line { return slices.Concat(l, Line(more)) }

// Rewrite returns the line with each argument for which edit says true replaced
// by the arguments that it gives.
func (l Line) Rewrite(edit func(Arg) (Line, bool)) Line {
	var rewritten Line
	for i, arg := range l {
		replacement, changed := edit(arg)
		if changed && rewritten == nil {
			rewritten = append(make(Line, 0, len(l)+2), l[:i]...)
		}
		if changed {
			rewritten = append(rewritten, replacement...)
		} else if rewritten != nil {
			rewritten = append(rewritten, arg)
		}
	}
	if rewritten == nil {
		return l
	}
	return rewritten
}

// Word returns an argument that is one word: Input or Unknown.
func Word(name, word string) Arg { return Arg{Name: name, Value: word, Words: []string{word}} }
