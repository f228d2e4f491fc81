package args

// Dialect is one compiler's way of writing a command line.
type Dialect interface {
	// Option returns an option with the given short name, spelled as the compiler takes it.
	Option(name string, value ...string) Arg
	// Items splits the value of an option that may hold a list.
	Items(arg Arg) []string
	// Phase says how far the line takes its inputs.
	Phase(line Line) Phase

	// next reads the argument that words start with.
	next(words []string) Arg
	// splitFile turns an options file's text into words.
	splitFile(text string) ([]string, error)
	// fromFile makes an argument mean on the command line what it meant in a file.
	fromFile(arg Arg) Arg
	// toFile returns the text of an options file for line, and the line that names it.
	toFile(line Line, path string) (text []byte, short Line)
}

// Split reads words without opening any options file.
func Split(dialect Dialect, words ...string) Line {
	line := make(Line, 0, len(words))
	for len(words) > 0 {
		arg := dialect.next(words)
		line, words = append(line, arg), words[len(arg.Words):]
	}
	return line
}

// Items returns the items of all arguments with one of the names.
func Items(dialect Dialect, line Line, names ...string) []string {
	var all []string
	for _, arg := range line {
		if arg.Is(names...) {
			all = append(all, dialect.Items(arg)...)
		}
	}
	return all
}
