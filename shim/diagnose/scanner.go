package diagnose

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"

	"nvshim/patches"
)

const (
	// Reach is how much of a line is matched on each side of a symptom's last word.
	Reach     = 8 << 10
	chunkSize = 256 << 10
	maxMisses = 1 << 14

	// Trying to unwrap lines is slow, so a log that is full of near misses for one
	// symptom gets this many tries, and then one for every so many bytes.
	freeUnwraps    = 500
	bytesPerUnwrap = 1 << 20
)

// symptom is one regular expression of a kind, and the state of the search for it.
type symptom struct {
	kind    *patches.Kind
	pattern *regexp.Regexp
	// earlier holds the word sets that must turn up before its last one.
	earlier []int
	// checked is the offset in the log up to which it is known not to match.
	checked int64
	unwraps int64
	seen    bool
}

// sighting is the first match of a symptom.
type sighting struct {
	match
	kind    *patches.Kind
	offset  int64 // of its line in the log
	line    int64
	returns int64 // the carriage returns before it, while no line feed has come
}

// miss is a symptom, and the hash of a line that it does not match.
type miss struct {
	symptom *symptom
	line    uint64
}

// scanner slides a window over a log.
type scanner struct {
	words *automaton
	// For each word set: the symptom whose last set it is, if any, and where it was last found.
	lastOf  []*symptom
	foundAt []int64
	// wordless symptoms, which only a user's patch can have, are tried on every line.
	wordless []*symptom

	window         []byte
	start          int64 // the window's offset in the log
	feeds, returns int64 // before the window
	sightings      []sighting
	misses         map[miss]bool
	seed           maphash.Seed
}

func newScanner(catalogue patches.Catalogue) (*scanner, error) {
	s := &scanner{misses: map[miss]bool{}, seed: maphash.MakeSeed()}
	var sets []wordSet
	for _, kind := range catalogue {
		for _, text := range slices.Compact(slices.Sorted(slices.Values(kind.AllSymptoms()))) {
			tree, parseErr := syntax.Parse(text, syntax.Perl)
			pattern, err := regexp.Compile(text)
			if err != nil || parseErr != nil {
				return nil, fmt.Errorf("symptom of %s: %w", kind.ID, err)
			}
			next := &symptom{kind: kind, pattern: pattern}
			words := requiredWords(tree)
			if len(words) == 0 {
				s.wordless = append(s.wordless, next)
				continue
			}
			for i := range len(words) - 1 {
				next.earlier = append(next.earlier, len(sets)+i)
			}
			sets = append(sets, words...)
			s.lastOf = append(append(s.lastOf, make([]*symptom, len(words)-1)...), next)
		}
	}
	s.words, s.foundAt = newAutomaton(sets), slices.Repeat([]int64{-2 * Reach}, len(sets))
	return s, nil
}

// run keeps Reach bytes on each side of the part of the window that it searches.
func (s *scanner) run(log io.Reader) error {
	buffer := make([]byte, chunkSize+2*Reach)
	for from, kept := 0, 0; ; {
		n, err := io.ReadFull(log, buffer[kept:])
		ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !ended {
			return err
		}
		s.window = buffer[:kept+n]
		to := len(s.window)
		if !ended {
			to -= Reach
		}
		for _, symptom := range s.wordless {
			for at := from; at < to && !symptom.seen; at = max(at+1, int(symptom.checked-s.start)) {
				s.check(symptom, at)
			}
		}
		from = s.words.search(s.window, from, to, s.wordFound)
		if ended {
			s.numberLines()
			return nil
		}
		passed := from - Reach
		s.feeds, s.returns = s.breaksBefore(passed)
		s.start += int64(passed)
		from, kept = Reach, copy(buffer, s.window[passed:])
	}
}

func (s *scanner) wordFound(set, at int) {
	offset := s.start + int64(at)
	s.foundAt[set] = offset
	symptom := s.lastOf[set]
	if symptom == nil || symptom.seen {
		return
	}
	for _, earlier := range symptom.earlier {
		if offset-s.foundAt[earlier] > Reach {
			return
		}
	}
	s.check(symptom, at)
}

// check matches a symptom against the text around window[at].
func (s *scanner) check(symptom *symptom, at int) {
	offset := s.start + int64(at)
	if offset < symptom.checked || s.window[at] == '\n' || s.window[at] == '\r' {
		return
	}
	around := newExcerpt(s.window, at)
	// A match may straddle the end of the excerpt, so the second half is seen again.
	symptom.checked = s.start + int64(min(around.line.end, at+Reach/2))
	found, ok := s.matchAlone(symptom, around)
	if !ok && symptom.unwraps < freeUnwraps+offset/bytesPerUnwrap {
		symptom.unwraps++
		found, ok = around.matchUnwrapped(symptom.pattern)
	}
	if !ok {
		return
	}
	symptom.seen = true
	feeds, returns := s.breaksBefore(found.start)
	s.sightings = append(s.sightings, sighting{found, symptom.kind, s.start + int64(found.start), feeds + 1, returns})
}

// matchAlone remembers recent misses, because builds repeat their messages.
func (s *scanner) matchAlone(symptom *symptom, around excerpt) (match, bool) {
	key := miss{symptom, maphash.Bytes(s.seed, s.window[around.line.start:around.line.end])}
	if s.misses[key] {
		return match{}, false
	}
	found, ok := around.matchAlone(symptom.pattern)
	if len(s.misses) == maxMisses {
		clear(s.misses)
	}
	s.misses[key] = found.text == "" // a line that is only quoted may come again as an error
	return found, ok
}

func (s *scanner) breaksBefore(at int) (feeds, returns int64) {
	feeds, returns = s.feeds+int64(bytes.Count(s.window[:at], []byte{'\n'})), s.returns
	if feeds == 0 {
		returns += int64(bytes.Count(s.window[:at], []byte{'\r'}))
	}
	return feeds, returns
}

// numberLines counts as grep -n does, so a progress bar is one line. Only in a
// log without any line feed does a carriage return start another.
func (s *scanner) numberLines() {
	if feeds, _ := s.breaksBefore(len(s.window)); feeds == 0 {
		for i := range s.sightings {
			s.sightings[i].line += s.sightings[i].returns
		}
	}
}
