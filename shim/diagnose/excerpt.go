package diagnose

import (
	"bytes"
	"regexp"
	"strings"
)

const (
	// A line can have been wrapped if its length lies between these.
	narrowest, widest = 30, 400
	// maxWraps is how often one message may have been wrapped.
	maxWraps = 5
)

// span is one line of a window, without its line end.
type span struct{ start, end int }

// excerpt is the part of a window that is within Reach of one place.
type excerpt struct {
	window []byte
	bounds span
	line   span // the one that holds the place
}

func newExcerpt(window []byte, at int) excerpt {
	e := excerpt{window: window, bounds: span{max(0, at-Reach), min(len(window), at+Reach)}}
	e.line = e.lineAt(at)
	return e
}

func (e excerpt) lineAt(at int) span {
	line := span{e.bounds.start + bytes.LastIndexAny(e.window[e.bounds.start:at], "\r\n") + 1, e.bounds.end}
	if end := bytes.IndexAny(e.window[at:e.bounds.end], "\r\n"); end >= 0 {
		line.end = at + end
	}
	return line
}

func (e excerpt) text(line span) string { return Clean(e.window[line.start:line.end]) }

func (e excerpt) matchAlone(pattern *regexp.Regexp) (match, bool) {
	found, ok := matchLine(pattern, e.text(e.line))
	found.start = e.line.start
	return found, ok && (found.code || !e.quotesSource())
}

// quotesSource recognises gcc's margin before the line, and nvcc's caret below it.
func (e excerpt) quotesSource() bool {
	below, more := e.below(e.line)
	return shape().quotedSource.MatchString(e.message(e.line)) || more && e.message(below) == "^"
}

func (e excerpt) message(line span) string { return strings.TrimSpace(withoutPrefixes(e.text(line))) }

// below returns the next line that is not empty.
func (e excerpt) below(line span) (span, bool) {
	start := e.bounds.end - len(bytes.TrimLeft(e.window[line.end:e.bounds.end], "\r\n"))
	return e.lineAt(start), start < e.bounds.end
}

// matchUnwrapped tries the line together with its neighbours, as one that was wrapped.
func (e excerpt) matchUnwrapped(pattern *regexp.Regexp) (match, bool) {
	lines, own := e.paragraph()
	if len(lines) == 1 || e.quotesSource() {
		return match{}, false
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = withoutPrefixes(e.text(line))
	}
	// The fewest lines that match are the ones to show.
	for count := 2; count <= min(len(lines), maxWraps+1); count++ {
		for first := max(0, own-count+1); first <= min(own, len(lines)-count); first++ {
			for _, joined := range unwrap(texts[first : first+count]) {
				if found, ok := matchLine(pattern, joined); ok {
					found.start = lines[first].start
					return found, true
				}
			}
		}
	}
	return match{}, false
}

// paragraph returns the lines that wrapping may have split from the excerpt's
// own, and that line's index among them.
func (e excerpt) paragraph() (lines []span, own int) {
	lines = []span{e.line}
	for ; own < maxWraps; own++ {
		end := e.bounds.start + len(bytes.TrimRight(e.window[e.bounds.start:lines[0].start], "\r\n"))
		above := e.lineAt(end)
		if end == lines[0].start || !e.wrapped(above, lines[0]) {
			break
		}
		lines = append([]span{above}, lines...)
	}
	for range maxWraps {
		last := lines[len(lines)-1]
		below, more := e.below(last)
		if !more || !e.wrapped(last, below) {
			break
		}
		lines = append(lines, below)
	}
	return lines, own
}

// wrapped reports whether lower can be the rest of upper. No wrapped line is
// longer than the one above it would have been with one more word.
func (e excerpt) wrapped(upper, lower span) bool {
	if upper.end-upper.start < narrowest || upper.end-upper.start > 2*widest ||
		bytes.Count(e.window[upper.end:lower.start], []byte{'\n'}) > 1 {
		return false
	}
	above, below := e.text(upper), e.text(lower)
	word, _, _ := strings.Cut(strings.TrimSpace(withoutPrefixes(below)), " ")
	return len(above) <= widest && len(below) <= len(above)+len(word)+len("“”")
}

// unwrap undoes each way of wrapping: at a space that is dropped, as pip and CMake
// do; anywhere, as consoles and PowerShell do; and anywhere, with an indent.
func unwrap(lines []string) []string {
	var atSpaces, indented []string
	for _, line := range lines {
		atSpaces = append(atSpaces, strings.TrimSpace(line))
		indented = append(indented, strings.TrimLeft(line, " \t"))
	}
	return []string{strings.Join(atSpaces, " "), strings.Join(lines, ""), strings.Join(indented, "")}
}
