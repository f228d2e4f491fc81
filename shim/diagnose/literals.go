package diagnose

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

const (
	maxChoices = 64 // in one wordSet
	minWord    = 4  // shorter words turn up everywhere
)

// letter returns r's place among the letters that the search sees, from 1, or 0.
// It is blind to case, spaces and most marks, so that wrapping and quoting change
// nothing, and to digits, T and Z, so that a timestamp inside a wrapped word does not.
func letter(r rune) byte {
	if mark := strings.IndexRune(`_"+`, r); mark >= 0 {
		return 'z' - 'a' + 2 + byte(mark)
	}
	if r >= 'A' && r <= 'Z' {
		r += 'a' - 'A'
	}
	if r < 'a' || r > 'z' || r == 't' || r == 'z' {
		return 0
	}
	return byte(r-'a') + 1
}

// wordSet holds words, spelled as by letter, one of which is in some text.
type wordSet []string

func (s wordSet) shortest() int {
	return len(slices.MinFunc(s, func(a, b string) int { return len(a) - len(b) }))
}

// requiredWords returns sets of words such that any match of re contains a word
// from each, in order. The result is empty if no useful word is certain.
func requiredWords(re *syntax.Regexp) []wordSet {
	return slices.DeleteFunc(required(re), func(set wordSet) bool { return set.shortest() < minWord })
}

func required(re *syntax.Regexp) []wordSet {
	if words := exactly(re); words != nil {
		return []wordSet{words}
	}
	switch {
	case re.Op == syntax.OpConcat:
		return requiredInTurn(re.Sub)
	case re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		return required(re.Sub[0])
	case re.Op == syntax.OpAlternate:
		var either wordSet
		for _, branch := range re.Sub {
			sets := required(branch)
			if len(sets) == 0 {
				return nil
			}
			either = append(either, slices.MaxFunc(sets, func(a, b wordSet) int { return a.shortest() - b.shortest() })...)
		}
		return []wordSet{either}
	}
	return nil
}

// requiredInTurn joins neighbours into words that are as long as possible.
func requiredInTurn(parts []*syntax.Regexp) []wordSet {
	var sets []wordSet
	run := wordSet{""}
	for _, part := range parts {
		words := exactly(part)
		if longer := product(run, words); longer != nil {
			run = longer
			continue
		}
		if longer := product(run, beginnings(part)); longer != nil {
			run = longer
		}
		sets, run = append(sets, run), words
		if words == nil {
			sets, run = append(sets, required(part)...), wordSet{""}
		}
	}
	return append(sets, run)
}

// beginnings lists words with one of which any match of re begins.
func beginnings(re *syntax.Regexp) wordSet {
	words := exactly(re)
	switch {
	case words != nil:
	case re.Op == syntax.OpCapture, re.Op == syntax.OpPlus:
		words = beginnings(re.Sub[0])
	case re.Op == syntax.OpAlternate:
		words = beginnings(re.Sub[0])
		for _, branch := range re.Sub[1:] {
			words = union(words, beginnings(branch))
		}
	case re.Op == syntax.OpConcat:
		words = wordSet{""}
		for _, part := range re.Sub {
			if words = product(words, beginnings(part)); exactly(part) == nil {
				break
			}
		}
	}
	if words == nil {
		return wordSet{""}
	}
	return words
}

// exactly lists all that re can match, or returns nil if that is too much.
func exactly(re *syntax.Regexp) wordSet {
	switch re.Op {
	case syntax.OpLiteral:
		return wordSet{spell(re.Rune...)}
	case syntax.OpCharClass:
		return classWords(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return nil
	case syntax.OpCapture:
		return exactly(re.Sub[0])
	case syntax.OpQuest:
		return union(wordSet{""}, exactly(re.Sub[0]))
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if words := exactly(re.Sub[0]); slices.Equal(words, wordSet{""}) {
			return words
		}
		return nil
	case syntax.OpConcat:
		return combine(re.Sub, product)
	case syntax.OpAlternate:
		return combine(re.Sub, union)
	default: // an anchor or a boundary
		return wordSet{""}
	}
}

func combine(parts []*syntax.Regexp, with func(a, b wordSet) wordSet) wordSet {
	words := exactly(parts[0])
	for _, part := range parts[1:] {
		words = with(words, exactly(part))
	}
	return words
}

// classWords takes the pairs of bounds of a character class.
func classWords(bounds []rune) wordSet {
	const fewLetters = 8
	var words wordSet
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= min(pair[1], max(pair[0], unicode.MaxASCII)); r++ {
			words = append(words, spell(r))
		}
	}
	if words = tidy(words); len(words) > fewLetters {
		return nil
	}
	return words
}

func spell(runes ...rune) string {
	var word strings.Builder
	for _, r := range runes {
		if place := letter(r); place != 0 {
			word.WriteByte(place)
		}
	}
	return word.String()
}

func union(a, b wordSet) wordSet {
	if a == nil || b == nil {
		return nil
	}
	return tidy(slices.Concat(a, b))
}

func product(a, b wordSet) wordSet {
	var words wordSet
	for _, first := range a {
		for _, second := range b {
			words = append(words, first+second)
		}
	}
	return tidy(words)
}

func tidy(words wordSet) wordSet {
	slices.Sort(words)
	if words = slices.Compact(words); len(words) > maxChoices {
		return nil
	}
	return words
}
