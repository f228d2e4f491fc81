package patches

import (
	"fmt"
	"strings"
)

// change returns the patched text, or for a Mismatch what is wrong with the file.
func (f File) change(text string) (patched string, outcome Outcome, fault string) {
	if f.Fixed != "" && Contains(text, f.Fixed) {
		return text, AlreadyFixed, ""
	}
	if f.Needs != "" && !Contains(text, f.Needs) {
		return text, NotApplicable, ""
	}
	patched, outcome = text, NotApplicable
	tokens := tokenize(patched)
	for _, unsafe := range f.Unsafe {
		if len(find(tokens, unsafe)) > 0 {
			return text, Mismatch, fmt.Sprintf("has %q, which the patch is not safe for", unsafe)
		}
	}
	for _, edit := range f.Edits {
		pending, done := edit.places(tokens)
		if len(pending) > 0 {
			patched = edit.rewrite(patched, pending)
			tokens = tokenize(patched)
		} else if !done && !edit.Optional {
			return text, Mismatch, fmt.Sprintf("has no %q", edit.Find)
		}
		if done || len(pending) > 0 {
			outcome = AlreadyFixed
		}
	}
	if len(f.Edits) > 0 && outcome == NotApplicable {
		return text, NotApplicable, ""
	}
	if patched = f.surround(patched); patched != text {
		return patched, Applied, ""
	}
	return text, AlreadyFixed, ""
}

// surround adds Prepend and Append in the file's own line ends.
func (f File) surround(text string) string {
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	block := func(lines, lineEnd string) string {
		return strings.ReplaceAll(strings.TrimRight(lines, "\n")+"\n", "\n", lineEnd)
	}
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	if f.Prepend != "" && !strings.Contains(plain, block(f.Prepend, "\n")) {
		text = block(f.Prepend, lineEnd) + "#line 1" + lineEnd + text
	}
	if f.Append != "" && !strings.Contains(plain, block(f.Append, "\n")) {
		// A macro's last backslash would swallow the first new line.
		for !strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\\"+lineEnd) {
			text += lineEnd
		}
		text += block(f.Append, lineEnd)
	}
	return text
}

// places returns where the edit is still to be made, and whether it already
// stands anywhere.
func (e Edit) places(tokens []token) (pending []span, done bool) {
	result := e.Before + " " + e.Find + " " + e.After
	if e.Replace != nil {
		result = *e.Replace
	}
	finished := find(tokens, result)
	next := 0
	for _, place := range find(tokens, e.Find) {
		for next < len(finished) && finished[next].end < place.end {
			next++
		}
		if next == len(finished) || finished[next].start > place.start {
			pending = append(pending, place)
		}
	}
	return pending, len(finished) > 0 || result == ""
}

func (e Edit) rewrite(text string, places []span) string {
	var out strings.Builder
	from := 0
	for _, place := range places {
		out.WriteString(text[from:place.start])
		old := text[place.start:place.end]
		if e.Replace != nil {
			out.WriteString(*e.Replace + lineEnds(old))
		} else {
			out.WriteString(strings.TrimSpace(e.Before + " " + old + " " + e.After))
		}
		from = place.end
	}
	return out.String() + text[from:]
}

// lineEnds returns text's line breaks, with the backslashes that continue a macro.
func lineEnds(text string) string {
	var ends strings.Builder
	for line := range strings.Lines(text) {
		for _, end := range []string{"\\\r\n", "\\\n", "\r\n", "\n"} {
			if strings.HasSuffix(line, end) {
				ends.WriteString(end)
				break
			}
		}
	}
	return ends.String()
}
