package diagnose

import "strings"

const (
	// columns is the width of a state's row: one for each value of letter.
	columns = 32
	// ends flags a step that completes a word.
	ends = 1 << 31
	// mayBeNoise is the class of the bytes at which noiseLength must look.
	mayBeNoise = columns - 1
)

// automaton finds many words in one pass, by Aho and Corasick's method. Unlike
// a library's, it reads through colour codes and all that letter is blind to.
type automaton struct {
	class [256]byte
	// steps holds, for each state and class, the offset of the next state's row.
	steps []uint32
	// found holds, for each state, the sets that have a word which ends there.
	found [][]int
	state uint32
}

func newAutomaton(sets []wordSet) *automaton {
	a := &automaton{steps: make([]uint32, columns), found: make([][]int, 1)}
	for b := range a.class {
		if a.class[b] = letter(rune(b)); strings.IndexByte(noiseStarts, byte(b)) >= 0 {
			a.class[b] = mayBeNoise
		}
	}
	for set, words := range sets {
		for _, word := range words {
			a.insert(word, set)
		}
	}
	a.link()
	return a
}

func (a *automaton) insert(word string, set int) {
	var row uint32
	for _, class := range []byte(word) {
		step := row + uint32(class)
		if a.steps[step] == 0 {
			a.steps[step] = uint32(len(a.steps))
			a.steps = append(a.steps, make([]uint32, columns)...)
			a.found = append(a.found, nil)
		}
		row = a.steps[step]
	}
	a.found[row/columns] = append(a.found[row/columns], set)
}

// link fills in each missing step with that of the state's longest proper suffix.
func (a *automaton) link() {
	type pair struct{ row, suffix uint32 }
	for queue := []pair{{}}; len(queue) > 0; queue = queue[1:] {
		row, suffix := queue[0].row, queue[0].suffix
		a.found[row/columns] = append(a.found[row/columns], a.found[suffix/columns]...)
		a.steps[row] = row
		for class := uint32(1); class < columns; class++ {
			var fallback uint32
			if row != 0 {
				fallback = a.steps[suffix+class]
			}
			if next := a.steps[row+class]; next != 0 {
				queue = append(queue, pair{next, fallback})
			} else {
				a.steps[row+class] = fallback
			}
		}
	}
	for step, next := range a.steps {
		if step%columns != 0 && len(a.found[next/columns]) > 0 {
			a.steps[step] |= ends
		}
	}
}

// search goes on from text[from] to text[to], and reports each set of which a
// word ends there. It returns where it stopped, which noise may put past to.
func (a *automaton) search(text []byte, from, to int, report func(set, at int)) int {
	state, steps := a.state, a.steps
	at := from
	for ; at < to; at++ {
		class := a.class[text[at]]
		if class == mayBeNoise {
			at += max(noiseLength(text[at:]), 1) - 1
			continue
		}
		if state = steps[state+uint32(class)]; state&ends != 0 {
			state &^= ends
			for _, set := range a.found[state/columns] {
				report(set, at)
			}
		}
	}
	a.state = state
	return at
}
