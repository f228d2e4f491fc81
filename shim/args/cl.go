package args

import (
	"slices"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/textfile"
)

// CL is the dialect of MSVC's cl. Its options get the names of gcc's that mean the same.
var CL Dialect = cl{}

// LinkerTail is the Name of cl's /link with all the words that follow it.
const LinkerTail = "/link"

// clJoinable take their value attached or as the next word. The first spelling
// of a name is the one that nvshim writes.
var clJoinable = [][2]string{
	{"I", "-I"}, {"D", "-D"}, {"U", "-U"}, {"FI", "-include"}, {"external:I", "-isystem"}, {"Tp", Input}, {"Tc", Input},
}

// clSeparate take the next word, which is no input. The last are gcc's.
var clSeparate = []string{
	"AI", "FU", "F", "Fa:", "Fd:", "Fe:", "Fi:", "Fm:", "Fp:", "FR:", "sourceDependencies", "sourceDependencies:directives", "scanDependencies",
	"analyze:log", "analyze:plugin", "analyze:ruleset", "experimental:log", "headerUnit", "reference", "ifcOutput", "ifcSearchDir", "isystem", "include",
}

var clSwitches = [][2]string{{"c", "-c"}, {"E", "-E"}, {"EP", "-E"}, {"P", "-E"}, {"Zs", "-fsyntax-only"}, {"LD", "-shared"}, {"LDd", "-shared"}}

type cl struct{}

func (cl) next(words []string) Arg {
	word := words[0]
	arg := Arg{Name: Unknown, Value: word, Words: words[:1:1]}
	if len(word) > 1 && word[0] == '@' {
		arg.Name, arg.Value = OptionsFile, word[1:]
		return arg
	}
	if len(word) < 2 || word[0] != '-' && word[0] != '/' {
		arg.Name = Input
		return arg
	}
	name := word[1:]
	valued := func(as, value string) Arg {
		if value == "" && len(words) > 1 {
			return Arg{Name: as, Value: words[1], Words: words[:2:2]}
		}
		return Arg{Name: as, Value: value, Words: words[:1:1]}
	}
	for _, known := range clSwitches {
		if name == known[0] {
			arg.Name, arg.Value = known[1], ""
		}
	}
	switch {
	case name == "link":
		return Arg{Name: LinkerTail, Words: slices.Clip(words)}
	case slices.Contains(clSeparate, name):
		return valued("/"+name, "")
	case strings.HasPrefix(name, "Fo:"):
		return valued("-o", name[len("Fo:"):])
	case strings.HasPrefix(name, "Fo"):
		arg.Name, arg.Value = "-o", name[len("Fo"):]
	case strings.HasPrefix(name, "std:"):
		arg.Name, arg.Value = "-std", name[len("std:"):]
	}
	for _, known := range clJoinable {
		if value, found := strings.CutPrefix(name, known[0]); found && (value != "" || len(words) > 1) {
			return valued(known[1], value)
		}
	}
	return arg
}

func (cl) Items(arg Arg) []string { return []string{arg.Value} }

func (cl) Option(name string, values ...string) Arg {
	word := "/" + name[1:]
	for _, known := range append([][2]string{{"Fo", "-o"}, {"std:", "-std"}}, clJoinable...) {
		if name == known[1] {
			word = "/" + known[0]
		}
	}
	value := strings.Join(values, "")
	return Arg{Name: name, Value: value, Words: []string{word + value}}
}

// splitFile moves the linker's words to the end, since in a file /link holds
// only for the rest of its line.
func (cl) splitFile(text string) ([]string, error) {
	var own, linkers []string
	for line := range strings.Lines(text) {
		words := environ.SplitWindows(strings.TrimRight(line, "\r\n"))
		if at := slices.IndexFunc(words, func(word string) bool { return word == "/link" || word == "-link" }); at >= 0 {
			words, linkers = words[:at], append(linkers, words[at+1:]...)
		}
		own = append(own, words...)
	}
	if len(linkers) > 0 {
		own = append(own, LinkerTail)
	}
	return append(own, linkers...), nil
}

func (cl) fromFile(arg Arg) Arg { return arg }

func (cl) toFile(line Line, path string) (text []byte, short Line) {
	var lines strings.Builder
	for _, arg := range line {
		for _, word := range arg.Words {
			lines.WriteString(environ.QuoteWindows(word) + " ")
		}
		lines.WriteString("\r\n")
	}
	return textfile.UTF16(lines.String()), Line{Word(OptionsFile, "@"+path)}
}

func (cl) Phase(line Line) Phase {
	switch {
	case !line.Has(Input):
		return Query
	case line.Has("-E"):
		return Preprocess
	case line.Has("-c", "-fsyntax-only"):
		return Object
	}
	return Link
}

// LinkerLast returns a line of cl's with one /link at most, at its end.
func LinkerLast(line Line) Line {
	tail := Arg{Name: LinkerTail, Words: []string{LinkerTail}}
	for _, arg := range line {
		if arg.Is(LinkerTail) {
			tail.Words = append(tail.Words, arg.Words[1:]...)
		}
	}
	if first := slices.IndexFunc(line, func(arg Arg) bool { return arg.Is(LinkerTail) }); first < 0 || first == len(line)-1 {
		return line
	}
	return line.Without(LinkerTail).With(tail)
}
