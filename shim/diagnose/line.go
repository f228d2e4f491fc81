package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// maxEvidence is how many bytes of a line are shown.
const maxEvidence = 400

// match is a symptom in a line.
type match struct {
	text    string
	start   int // of the line in the window
	piece   int // which of the lines that are escaped inside it
	length  int // of the matching text
	warning bool
	// code is set when the matching text holds a call or a template. Only such
	// a match counts in the source that a compiler quotes, which may name any error.
	code bool
}

// shapes recognises what tools put around a message.
type shapes struct {
	prefixes, suffix, msbuildError, quotedSource, warning, failure, escapedText *regexp.Regexp
	unescape                                                                    *strings.Replacer
}

var shape = sync.OnceValue(func() shapes {
	const clock = `\d\d?:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?`
	prefixes := []string{
		`(\d{4}[-/]\d\d[-/]\d\d[T ])?` + clock + `:?( |$)`,
		`\[(\d{4}[-/]\d\d[-/]\d\d[T ])?` + clock + `\] ?`,
		`#\d+ \d+\.\d+ `, `\d+\.\d{1,3} `, // Docker
		`\d+(:\d+)?>`,                               // MSBuild
		`cargo::?warning=`, `warning: [\w-]+@\S+: `, // cargo
		`\[(build|cmake|stderr|stdout|rank\d+|[\w-]+ \d+\.\d+\.\d+)\]:? `, `##\[error\]`, `npm (ERR!|error) `,
		`\([\w ]+ pid=\d+\) `, `[│|] `,
	}
	return shapes{
		prefixes:     regexp.MustCompile(`^(\s*(` + strings.Join(prefixes, "|") + `))+`),
		suffix:       regexp.MustCompile(` \[[^\[\]]*\.vcxproj\]$`),
		msbuildError: regexp.MustCompile(`(\d\)) ?: (error|warning) : `),
		quotedSource: regexp.MustCompile(`^\d+ \| `),
		warning:      regexp.MustCompile(`(?i)warning( ?:| #|\]| [A-Z]+\d+:)`),
		failure:      regexp.MustCompile(`(?i)(error|fatal)( *:| #| [A-Z]+\d+:)`),
		escapedText:  regexp.MustCompile(`^([^\\]|\\[\\nrtux0"'])*\\?$`),
		unescape:     strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "", `\t`, " ", `\"`, `"`, `\'`, `'`),
	}
})

// withoutPrefixes drops timestamps and build tools' prefixes, but no more space than is theirs.
func withoutPrefixes(line string) string {
	return line[len(shape().prefixes.FindString(line[:min(len(line), widest)])):]
}

// matchLine also looks inside a string that holds escaped lines, as a panic in
// cargo's build script or a Python exception does. A Windows path looks much the
// same, so both readings are tried, the likelier first.
func matchLine(pattern *regexp.Regexp, line string) (match, bool) {
	readings := []string{line}
	if strings.Contains(line, `\`) {
		readings = append(readings, shape().unescape.Replace(line))
		if shape().escapedText.MatchString(line) {
			slices.Reverse(readings)
		}
	}
	for _, reading := range readings {
		for piece, text := range strings.Split(reading, "\n") {
			if found, ok := matchMessage(pattern, text); ok {
				found.piece = piece
				return found, true
			}
		}
	}
	return match{}, false
}

func matchMessage(pattern *regexp.Regexp, line string) (match, bool) {
	message := strings.TrimSpace(withoutPrefixes(line))
	if strings.HasSuffix(message, "proj]") {
		message = shape().suffix.ReplaceAllString(message, "")
	}
	if strings.Contains(message, " : ") {
		message = shape().msbuildError.ReplaceAllString(message, "$1: $2: ")
	}
	// A symptom may be written for the line with its indent or its prefix.
	for _, text := range slices.Compact([]string{message, line}) {
		if place := pattern.FindStringIndex(text); place != nil {
			head := text[:place[1]]
			code := strings.ContainsAny(head[place[0]:], "(<")
			return match{
				code:    code,
				text:    evidence(text, place[0]),
				length:  place[1] - place[0],
				warning: shape().warning.MatchString(head) && !shape().failure.MatchString(head),
			}, code || !shape().quotedSource.MatchString(message)
		}
	}
	return match{}, false
}

// evidence cuts a long line down to the part around a match, and makes it safe to print.
func evidence(line string, at int) string {
	if start := min(at-maxEvidence/4, len(line)-maxEvidence); start > 0 {
		line = "..." + line[start+len("..."):]
	}
	if len(line) > maxEvidence {
		line = line[:maxEvidence-len("...")] + "..."
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(line, "")))
}
