package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
)

// reader gathers Contents and counts its work against the limits.
type reader struct {
	Contents
	files, images, unpacked int64
}

var errCutShort = errors.New("it is cut short")

// sniffSize is how much of a file tells its format.
const sniffSize = 4096

// parser reads one format. depth counts the archives around data.
type parser func(r *reader, name string, data *io.SectionReader, depth int) error

// parserFor returns the parser for a file that starts with head, or nil. Inside
// a folder or an archive, zip files other than packages are mostly data, and a
// thin archive only names objects that lie beside it.
func parserFor(name string, head []byte, nested bool) parser {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	extension := strings.ToLower(strings.TrimRight(filepath.Ext(name), ")")) // a member ends in ")"
	switch {
	case starts(fatbinMagic):
		return leaf((*reader).readFatbins)
	case isCubin(head):
		return leaf((*reader).readCubinFile)
	case starts(elfMagic):
		return leaf((*reader).readELF)
	case isPE(head) || isCOFF(head):
		return leaf((*reader).readPE)
	case starts(bigObjectMagic):
		return leaf((*reader).readEmbedded)
	case starts(arMagic):
		return (*reader).readAr
	case starts(thinArMagic) && !nested:
		return refuseThinAr
	case starts(zipMagic) && (!nested || slices.Contains([]string{".whl", ".egg", ".jar", ".nupkg"}, extension)):
		return (*reader).readZip
	case isPTX(head, extension == ".ptx"):
		return leaf((*reader).readPTXFile)
	}
	return nil
}

// leaf makes the parser for a format that holds modules rather than files.
func leaf(read func(*reader, *io.SectionReader) ([]Module, error)) parser {
	return func(r *reader, name string, data *io.SectionReader, _ int) error {
		modules, err := read(r, data)
		if err == nil && len(modules) > 0 {
			markLinked(modules)
			r.Files = append(r.Files, File{Path: name, Modules: modules})
		}
		return err
	}
}

func (r *reader) readPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return unreadable(path, err)
	case info.IsDir():
		return r.readFolder(path)
	case !info.Mode().IsRegular():
		return &toolchains.Problem{Cause: path + " is not a regular file", Cure: "Save the data to a file, and inspect that."}
	}
	return r.readFile(path, false)
}

// readFolder follows links to files, reading each file once, but not links to folders.
func (r *reader) readFolder(root string) error {
	seen := map[string]bool{}
	// The separator makes the walk enter a root that is itself a link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(path, err)
		}
		if err := r.countFiles(1); err != nil {
			return refusal(root, err)
		}
		if target := regularFile(path); target != "" && !seen[target] {
			seen[target] = true
			return r.readFile(path, true)
		}
		return nil
	})
}

// regularFile returns the regular file that path leads to, or "".
func regularFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	target, _ := filepath.EvalSymlinks(path)
	return target
}

func (r *reader) readFile(path string, nested bool) error {
	file, err := os.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return unreadable(path, err)
	}
	return r.readData(path, io.NewSectionReader(file, 0, info.Size()), 0, nested)
}

// readData skips data of no known format if it is nested, and otherwise refuses it.
func (r *reader) readData(name string, data *io.SectionReader, depth int, nested bool) error {
	head, err := readAt(data, 0, min(sniffSize, data.Size()))
	if err != nil {
		return refusal(name, err)
	}
	parse := parserFor(name, head, nested)
	switch {
	case parse == nil && nested:
		return nil
	case parse == nil:
		return &toolchains.Problem{
			Cause: name + " is not in a format that holds GPU code",
			Cure:  "Name an object, library, executable, PTX, cubin, fatbin, wheel or folder.",
		}
	case depth > MaxDepth:
		return refusal(name, limitError(fmt.Sprintf("archives are nested more than %d deep", MaxDepth)))
	}
	return refusal(name, parse(r, name, data, depth))
}

// refusal words a parser's error for the user.
func refusal(name string, err error) error {
	if _, worded := errors.AsType[*toolchains.Problem](err); worded || err == nil {
		return err
	}
	if _, tooLarge := errors.AsType[limitError](err); tooLarge {
		return &toolchains.Problem{
			Cause: fmt.Sprintf("%s is past a limit: %v", name, err),
			Cure:  "If it is an archive or a folder, inspect the files in it one by one.",
		}
	}
	if _, system := errors.AsType[*fs.PathError](err); system {
		return unreadable(name, err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return &toolchains.Problem{Cause: fmt.Sprintf("%s is damaged: %v", name, err), Cure: "Build or download it again."}
}

func unreadable(name string, err error) error {
	if system, ok := errors.AsType[*fs.PathError](err); ok && system.Path == name {
		err = system.Err
	}
	return &toolchains.Problem{Cause: fmt.Sprintf("cannot read %s: %v", name, err)}
}

// part returns a range of data whose bounds come from the file, and so may be anything.
func part(data *io.SectionReader, offset, size uint64) (*io.SectionReader, error) {
	if total := uint64(data.Size()); offset > total || size > total-offset {
		return nil, errCutShort
	}
	return io.NewSectionReader(data, int64(offset), int64(size)), nil
}

func readAt(data *io.SectionReader, offset, size int64) ([]byte, error) {
	section, err := part(data, uint64(offset), uint64(size))
	if err != nil {
		return nil, err
	}
	buffer := make([]byte, size)
	_, err = io.ReadFull(section, buffer)
	return buffer, err
}
