// Package diagnose finds the catalogue's symptoms in a log of any size, and
// tells the root cause from the errors that follow it.
//
// Regular expressions are too slow for every line of a gigabyte. One pass looks
// for words that each symptom must contain, and only the lines around those are
// cleaned up and matched.
package diagnose

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"nvshim/patches"
	"nvshim/toolchains"
	"nvshim/toolchains/textfile"
)

// Command is what to run for a kind that nvshim repairs.
const Command = "nvshim run -- <the build command>"

// Finding is a kind of failure, and the line of the log that shows it.
type Finding struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Cause string `json:"cause"`
	Line  int64  `json:"line"` // from 1
	// Evidence is the line without its colours and prefixes, cut short if it is long.
	Evidence string `json:"evidence"`
	// Next is Command if nvshim repairs this kind, and otherwise the cure.
	Next   string `json:"next"`
	Repair string `json:"repair,omitempty"`
	Cure   string `json:"cure,omitempty"`
}

// Log returns the kinds of failure that a log shows, the root cause first.
// Follow-on kinds are left out unless they are all that there is.
func Log(log io.Reader, catalogue patches.Catalogue) ([]Finding, error) {
	// The buffer is only for a look at the start: larger reads bypass it.
	start := bufio.NewReaderSize(log, 16)
	if err := refuseCompressed(start); err != nil {
		return nil, err
	}
	scan, err := newScanner(catalogue)
	if err != nil {
		return nil, err
	}
	if err := scan.run(textfile.NewReader(start)); err != nil {
		return nil, err
	}
	var findings []Finding
	sightings := slices.SortedStableFunc(slices.Values(scan.sightings), likelierCause)
	for _, seen := range sightings {
		kind := seen.kind
		if kind.FollowOn && !sightings[0].kind.FollowOn ||
			slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == kind.ID }) {
			continue
		}
		finding := Finding{kind.ID, kind.Title, kind.Cause, seen.line, seen.text, kind.Cure, kind.Repair, kind.Cure}
		if kind.Repair != "" {
			finding.Next = Command
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

// refuseCompressed spares the user a false "no known cause" for a log as CI services store it.
func refuseCompressed(log *bufio.Reader) error {
	head, err := log.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for magic, unpack := range map[string]string{
		"\x1f\x8b": "zcat", "PK\x03\x04": "unzip -p", "\xfd7zX": "xzcat", "\x28\xb5\x2f\xfd": "zstdcat",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return &toolchains.Problem{Cause: "the log is compressed", Cure: unpack + " LOG | nvshim diagnose", BadInput: true}
		}
	}
	return nil
}

// likelierCause puts errors before warnings, which a build survives, and then
// goes by the order of the log. On one line, the symptom that says more wins.
func likelierCause(a, b sighting) int {
	later := func(a, b bool) int {
		switch {
		case a == b:
			return 0
		case a:
			return 1
		}
		return -1
	}
	return cmp.Or(
		later(a.warning, b.warning),
		later(a.kind.FollowOn, b.kind.FollowOn),
		cmp.Compare(a.offset, b.offset),
		cmp.Compare(a.piece, b.piece),
		cmp.Compare(b.length, a.length))
}
