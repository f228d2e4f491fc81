package headers

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains/lists"
	"nvshim/toolchains/store"
)

// Reach sums up the files that a compile could read.
type Reach struct {
	// Fingerprint changes when a header appears that the compile could read in
	// place of another, or that it tests for. It holds no contents and none of the
	// folders' paths, so it is the same for a copy of the project elsewhere.
	Fingerprint string
	// Embeds is set if a file has the assembler read another, which no dependency list shows.
	Embeds bool
}

// Reach follows the names in the build's own files.
func (s Search) Reach() (reach Reach) {
	var folders []folder
	for i, dir := range slices.Concat(s.Fixed, s.Own) {
		folders = append(folders, folder{dir, i >= len(s.Fixed)})
	}
	w := walk{folders: distinct(folders), asked: map[[2]string]bool{}, real: map[string]string{}, read: map[string]bool{}}
	for _, file := range s.Files {
		w.ask(file, ".")
	}
	for _, define := range s.Defines {
		w.follow([]byte("#define "+define), ".")
	}
	// The toolchain's headers ask for names too, and so do macros.
	for _, name := range sharedNames(w.folders, "", map[string]bool{}) {
		w.ask(name, "")
	}
	for i := 0; i < len(w.queue); i++ {
		text, _ := os.ReadFile(w.queue[i])
		reach.Embeds = reach.Embeds || bytes.Contains(text, []byte(".incbin"))
		w.found = append(w.found, "next file")
		w.follow(text, filepath.Dir(w.queue[i]))
	}
	reach.Fingerprint = store.Key(w.found...)
	return reach
}

// walk visits every file that a name could stand for, not only the first.
type walk struct {
	folders []folder
	queue   []string
	found   []string

	asked map[[2]string]bool // a name, and the folder that it was asked beside
	real  map[string]string
	read  map[string]bool
}

// follow asks for each name in the text of a file in dir.
func (w *walk) follow(text []byte, dir string) {
	for name, quoted := range namesIn(text) {
		switch {
		case name == "":
			// The macro could name any neighbour.
			if w.isNew("", dir) {
				w.found = append(w.found, lists.Where(headersIn(dir), hasHeaderExtension)...)
			}
		case quoted:
			w.ask(name, dir)
		default:
			w.ask(name, "")
		}
	}
}

// ask looks for a name in the folder beside, unless that is "", and in all the others.
func (w *walk) ask(name, beside string) {
	if filepath.IsAbs(name) {
		w.visit(name, "", true)
		return
	}
	if beside != "" && w.isNew(name, beside) {
		w.look(folder{beside, true}, name, "beside")
	}
	if w.isNew(name, "") {
		for i, f := range w.folders {
			w.look(f, name, strconv.Itoa(i))
		}
	}
}

func (w *walk) isNew(name, beside string) bool {
	key := [2]string{name, beside}
	asked := w.asked[key]
	w.asked[key] = true
	return !asked
}

func (w *walk) look(f folder, name, place string) {
	// Most folders lack a name's first part, and one look then answers for many names.
	if top, _, nested := strings.Cut(name, "/"); !nested || w.realDir(below(f.path, top)) != "" {
		w.visit(below(f.path, name), place+" "+name, f.own)
	}
}

// visit notes a file that is there, and queues one of the build's own.
func (w *walk) visit(path, label string, own bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if w.found = append(w.found, label); !own {
		return
	}
	// A link to a file looks for neighbours beside the link.
	dir, base := filepath.Split(path)
	if path = below(w.realDir(dir), base); !w.read[path] {
		w.read[path], w.queue = true, append(w.queue, path)
	}
}

func (w *walk) realDir(dir string) string {
	if _, known := w.real[dir]; !known {
		w.real[dir] = realPath(dir)
	}
	return w.real[dir]
}
