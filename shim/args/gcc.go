package args

import (
	"slices"
	"strings"
)

// GCC is the dialect of gcc and clang.
var GCC Dialect = gcc{}

// gccJoinable take their value attached or as the next word. Longer names come first.
var gccJoinable = []string{
	"-I", "-D", "-U", "-L", "-l", "-isystem", "-iquote", "-idirafter", "-isysroot", "-imacros",
	"-include-pch", "-include", "-MF", "-MT", "-MQ", "-o", "-x", "-B",
}

// gccSeparate take their value as the next word.
var gccSeparate = []string{
	"-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang", "-mllvm", "-target", "-z", "-u", "-T", "-e",
	"--param", "--sysroot", "-aux-info", "-dumpbase", "-dumpdir", "-iprefix", "-iwithprefix", "-wrapper",
}

var gccSwitches = []string{"-c", "-S", "-E", "-M", "-MM", "-MD", "-MMD", "-MP", "-fsyntax-only", "-shared", "-static", "-g", "-v", "-###"}

type gcc struct{}

func (gcc) next(words []string) Arg {
	word := words[0]
	arg := Arg{Name: Unknown, Value: word, Words: words[:1:1]}
	switch {
	case len(word) > 1 && word[0] == '@':
		arg.Name, arg.Value = OptionsFile, word[1:]
	case len(word) < 2 || word[0] != '-':
		arg.Name = Input
	case slices.Contains(gccSwitches, word):
		arg.Name, arg.Value = word, ""
	case len(words) > 1 && (slices.Contains(gccJoinable, word) || slices.Contains(gccSeparate, word)):
		arg.Name, arg.Value, arg.Words = word, words[1], words[:2:2]
	case strings.HasPrefix(word, "-std=") || strings.HasPrefix(word, "--std="):
		arg.Name = "-std"
		_, arg.Value, _ = strings.Cut(word, "=")
	default:
		for _, name := range gccJoinable {
			if value, ok := strings.CutPrefix(word, name); ok && value != "" {
				arg.Name, arg.Value = name, value
				break
			}
		}
	}
	return arg
}

func (gcc) Items(arg Arg) []string { return []string{arg.Value} }

func (gcc) Option(name string, values ...string) Arg {
	arg := Arg{Name: name, Words: []string{name}}
	if len(values) == 0 {
		return arg
	}
	switch arg.Value = values[0]; name {
	case "-I", "-D", "-U", "-L", "-l":
		arg.Words[0] += arg.Value
	case "-std":
		arg.Words[0] += "=" + arg.Value
	default:
		arg.Words = append(arg.Words, arg.Value)
	}
	return arg
}

func (gcc) splitFile(text string) ([]string, error) { return splitQuoted(text, whiteSpace, `"'`, true) }

func (gcc) fromFile(arg Arg) Arg { return arg }

func (gcc) Phase(line Line) Phase {
	switch {
	case !line.Has(Input) || line.Has("-###"):
		return Query
	case line.Has("-M", "-MM"):
		return Dependencies
	case line.Has("-E"):
		return Preprocess
	case line.Has("-c", "-S", "-fsyntax-only"):
		return Object
	}
	return Link
}
