package args

import (
	"slices"
	"strings"

	"nvshim/toolchains/environ"
)

// NVCC is nvcc's dialect.
var NVCC Dialect = nvcc{windows: environ.Windows}

// FlagVariables hold arguments that nvcc puts before and after its own.
var FlagVariables = []string{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}

// ParseNVCC reads a command line along with FlagVariables, which the caller
// must then keep from the real nvcc.
func ParseNVCC(words []string, env environ.Env) (Line, error) {
	return Parse(NVCC, slices.Concat(splitFlags(env.Get(FlagVariables[0])), words, splitFlags(env.Get(FlagVariables[1]))))
}

// nvcc.exe quotes in its own way, since paths hold backslashes there.
type nvcc struct{ windows bool }

func (nvcc) next(words []string) Arg {
	word := words[0]
	if len(word) < 2 || word[0] != '-' {
		return Arg{Name: Input, Value: word, Words: words[:1:1]}
	}
	arg := Arg{Name: Unknown, Value: word, Words: words[:1:1]}
	spelling, value, joined := strings.Cut(word, "=")
	var option nvccOption
	known := false
	// No other option starts as these do, and long lines consist of them.
	if len(spelling) == 2 || !strings.Contains("IDUL", word[1:2]) {
		option, known = findNVCCOption(spelling)
	}
	switch {
	case known && joined && option.kind != noValue:
		arg.Name, arg.Value = option.short, value
	case known && !joined && option.kind == noValue:
		arg.Name, arg.Value = option.short, ""
	case known && !joined && len(words) > 1 && !lacksValue(option, words[1]):
		arg.Name, arg.Value, arg.Words = option.short, words[1], words[:2:2]
	case known && option.short == "-arch":
		arg.Name, arg.Value = option.short, ""
	case !known && (strings.Contains("IDULl", word[1:2]) || strings.Contains("Omt", word[1:2]) && IsNumber(word[2:])):
		arg.Name, arg.Value = word[:2], word[2:]
	}
	if arg.Name == "-optf" {
		arg.Name = OptionsFile
	}
	return arg
}

// lacksValue spots gcc's bare -O and -Werror, and an -arch whose variable was
// empty. nvcc would swallow the next word and then fail on it.
func lacksValue(option nvccOption, following string) bool {
	switch option.short {
	case "-O":
		return !IsNumber(following)
	case "-Werror", "-arch":
		return strings.HasPrefix(following, "-") || strings.Contains(following, ".") && !IsNumber(following[:1])
	}
	return false
}

// IsNumber reports whether text consists of digits.
func IsNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func kindOf(arg Arg) valueKind {
	if arg.Name == OptionsFile {
		return pathList
	}
	option, _ := findNVCCOption(arg.Name)
	return option.kind
}

func (d nvcc) Items(arg Arg) []string {
	if !strings.ContainsAny(arg.Value, `,"\`) {
		return []string{arg.Value}
	}
	var items []string
	switch kindOf(arg) {
	case pathList:
		items, _ = splitQuoted(arg.Value, ",", `"`, false)
	case escapedList:
		if d.windows && !arg.Is("-D", "-U") {
			return splitKeepingQuotes(arg.Value)
		}
		items, _ = splitQuoted(arg.Value, ",", `"`, true)
	default:
		items = []string{arg.Value}
	}
	return items
}

func (d nvcc) Option(name string, values ...string) Arg {
	arg := Arg{Name: name, Words: []string{name}}
	if len(values) == 0 {
		return arg
	}
	items := slices.Clone(values)
	for i, item := range items {
		switch kind := kindOf(arg); {
		case kind == pathList && strings.Contains(item, ","):
			items[i] = `"` + item + `"`
		case name == "-D" || name == "-U":
			items[i] = strings.ReplaceAll(item, ",", `\,`)
		case kind == escapedList && !d.windows:
			items[i] = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `"`, `\"`).Replace(item)
		}
	}
	switch arg.Value = strings.Join(items, ","); name {
	case "-I", "-D", "-U", "-L", "-l":
		arg.Words[0] += arg.Value
	case "-std", "-arch", "-gencode", "-static-global-template-stub":
		arg.Words[0] += "=" + arg.Value
	default:
		arg.Words = append(arg.Words, arg.Value)
	}
	return arg
}

func (d nvcc) splitFile(text string) (words []string, err error) {
	if d.windows {
		words, err = splitWindowsFile(text)
	} else {
		words, err = splitQuoted(text, whiteSpace, `"`, true)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" }), err
}

// fromFile allows for nvcc unquoting a file's macros twice, and the command line's never.
func (d nvcc) fromFile(arg Arg) Arg {
	if !d.windows && arg.Is("-D", "-U") && strings.ContainsAny(arg.Value, `"\`) {
		return d.Option(arg.Name, d.Items(arg)...)
	}
	return arg
}

func (nvcc) Phase(line Line) Phase {
	phase := Link
	for i := range line {
		switch line[i].Name {
		case "-V", "-h", "-arch-ls", "-code-ls":
			return Query
		case "-M", "-MM":
			phase = min(phase, Dependencies)
		case "-E":
			phase = min(phase, Preprocess)
		case "-ptx":
			phase = min(phase, PTX)
		case "-cubin":
			phase = min(phase, Cubin)
		case "-optix-ir", "-ltoir":
			phase = min(phase, DeviceIR)
		case "-fatbin":
			phase = min(phase, Fatbin)
		case "-c", "-dc", "-dw", "-cuda":
			phase = min(phase, Object)
		case "-lib":
			phase = min(phase, Archive)
		case "-dlink":
			phase = min(phase, DeviceLink)
		}
	}
	if !line.Has(Input) {
		return Query
	}
	return phase
}

// ForHost returns the nvcc argument that hands words to the host compiler
// unchanged, through the shell that nvcc calls.
func ForHost(words ...string) Arg {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		if quoted[i] = environ.Quote(word); environ.Windows {
			quoted[i] = quoteForCL(word)
		}
	}
	return NVCC.Option("-Xcompiler", quoted...)
}

// HostWords returns the words that an nvcc line hands to the host compiler.
func HostWords(line Line) []string {
	words := line.Values(Unknown)
	for _, arg := range line {
		if arg.Name == "-Xcompiler" {
			for _, item := range NVCC.Items(arg) {
				words = append(words, strings.Fields(item)...)
			}
		}
	}
	return words
}

// IsRelocatable reports whether an nvcc line makes device code for a later device link.
func (l Line) IsRelocatable() bool { return l.Has("-dc") || l.Value("-rdc") == "true" }

// ForwardsUnknown reports whether nvcc will hand the options that it does not know to the host compiler.
func (l Line) ForwardsUnknown() bool {
	return l.Has("-forward-unknown-to-host-compiler", "-forward-unknown-opts")
}
