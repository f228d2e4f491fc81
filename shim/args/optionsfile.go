package args

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/textfile"
)

// Limits on the options files of one command line, taken together.
const (
	MaxOptionsBytes = 16 << 20
	MaxOptionsDepth = 16
	MaxOptionsFiles = 1024
)

// OptionsFile is the Name of a reference to an options file that was not expanded.
const OptionsFile = "<options file>"

// Parse reads words and the options files that they name.
func Parse(dialect Dialect, words []string) (Line, error) {
	reader := fileReader{dialect: dialect, bytesLeft: MaxOptionsBytes}
	var err error
	line := Split(dialect, words...).Rewrite(func(arg Arg) (Line, bool) {
		if arg.Name != OptionsFile || err != nil {
			return nil, false
		}
		var inner Line
		reader.recoded = false
		if inner, err = reader.expand(arg, nil); reader.recoded {
			return inner, true
		}
		file := &optionsFile{arg.Words, len(inner)}
		for i := range inner {
			inner[i].from = file
		}
		return inner, len(inner) > 0
	})
	return line, err
}

type fileReader struct {
	dialect   Dialect
	bytesLeft int64
	opened    int
	recoded   bool // a file is in an encoding that the compiler may not read
}

func (r *fileReader) expand(reference Arg, above []os.FileInfo) (Line, error) {
	var line Line
	for _, path := range r.dialect.Items(reference) {
		info, words, err := r.read(path, above)
		if err != nil {
			return nil, &toolchains.Problem{
				Cause:    fmt.Sprintf("options file %s: %v", path, err),
				Cure:     "Mend the file, or the step of the build that writes it.",
				BadInput: true,
			}
		}
		for _, arg := range Split(r.dialect, words...) {
			if arg.Name != OptionsFile {
				line = append(line, r.dialect.fromFile(arg))
				continue
			}
			inner, err := r.expand(arg, append(above, info))
			if err != nil {
				return nil, err
			}
			line = append(line, inner...)
		}
	}
	return line, nil
}

func (r *fileReader) read(path string, above []os.FileInfo) (os.FileInfo, []string, error) {
	info, err := os.Stat(path)
	r.opened++
	switch {
	case err != nil:
		return nil, nil, err.(*os.PathError).Err //nolint:errorlint // os.Stat promises this type
	case slices.ContainsFunc(above, func(open os.FileInfo) bool { return os.SameFile(open, info) }):
		return nil, nil, fmt.Errorf("it includes itself, in a cycle")
	case len(above) >= MaxOptionsDepth:
		return nil, nil, fmt.Errorf("options files are nested deeper than the limit of %d", MaxOptionsDepth)
	case r.opened > MaxOptionsFiles:
		return nil, nil, fmt.Errorf("the command reads more options files than the limit of %d", MaxOptionsFiles)
	case info.Size() > r.bytesLeft:
		return nil, nil, fmt.Errorf("the command's options files are larger than the limit of %d MiB", MaxOptionsBytes>>20)
	}
	text, err := textfile.Read(path, MaxOptionsBytes)
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(text, "\x00") {
		return nil, nil, fmt.Errorf("it is not text, or is UTF-16 without a byte order mark")
	}
	r.bytesLeft -= int64(len(text))
	r.recoded = r.recoded || int64(len(text)) != info.Size()
	words, err := r.dialect.splitFile(textfile.FromNative(text))
	return info, words, err
}
