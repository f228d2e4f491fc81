// Package headers tells which headers a compile could read, without running a preprocessor.
package headers

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
)

// Extensions are the usual endings of a header's name.
var Extensions = []string{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tcc", ".tpp", ".def"}

func hasHeaderExtension(name string) bool { return slices.Contains(Extensions, path.Ext(name)) }

// IncludedBy returns the header of an #include line. It is "" where a macro gives the name.
func IncludedBy(line []byte) (header string, quoted, includes bool) {
	before, rest, found := bytes.Cut(line, []byte("include"))
	if !found || !bytes.HasSuffix(bytes.TrimSpace(before), []byte("#")) {
		return "", false, false
	}
	rest = bytes.TrimSpace(bytes.TrimPrefix(rest, []byte("_next")))
	if len(rest) == 0 || rest[0] != '"' && rest[0] != '<' {
		return "", false, true
	}
	end := bytes.IndexAny(rest[1:], `">`)
	return string(rest[1 : 1+max(end, 0)]), rest[0] == '"', true
}

// namesIn yields the headers that a text's directives name, in every branch,
// with whether each is quoted. It yields "" for an #include of a macro.
func namesIn(text []byte) iter.Seq2[string, bool] {
	return func(yield func(name string, quoted bool) bool) {
		continued := false
		for line := range bytes.Lines(text) {
			if !continued && bytes.IndexByte(line, '#') < 0 {
				continue
			}
			continued = bytes.HasSuffix(bytes.TrimSpace(line), []byte(`\`))
			name, quoted, includes := IncludedBy(line)
			if includes && !yield(name, quoted) {
				return
			}
			if name == "" && !mentions(string(line), yield) {
				return
			}
		}
	}
}

// mentions yields the headers in a line such as __has_include(<a.h>) or #define CONFIG "a.h".
func mentions(line string, yield func(name string, quoted bool) bool) bool {
	for {
		start := strings.IndexAny(line, `"<`)
		if start < 0 {
			return true
		}
		quoted := line[start] == '"'
		line = line[start+1:]
		// A -D value may have a backslash before its quotes.
		name := strings.TrimSuffix(line[:max(strings.IndexAny(line, `"<>`), 0)], `\`)
		if hasHeaderExtension(name) && !yield(name, quoted) {
			return false
		}
	}
}
