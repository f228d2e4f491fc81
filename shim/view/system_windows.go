package view

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"nvshim/toolchains/environ"
)

// cccl is the profile's setting for CUDA 13's cccl folder.
const cccl = `INCLUDES =+ $(_SPACE_) "-I$(TOP)/include/cccl"`

// maxCopiedBytes keeps huge static libraries out of a view that cannot link to them.
const maxCopiedBytes = 32 << 20

// systemSettings name the real folders last, for the DLLs and libraries that the view lacks.
func (b *builder) systemSettings() []string {
	libraries := `LIBRARIES =+ $(_SPACE_) "/LIBPATH:$(TOP)/lib/x64"`
	for _, dir := range b.Toolkit.LibDirs {
		if strings.EqualFold(filepath.Base(dir), "x64") && !strings.ContainsFunc(dir, func(r rune) bool { return r > '~' || r == '$' }) {
			libraries += ` "/LIBPATH:` + filepath.ToSlash(dir) + `"`
		}
	}
	return []string{"PATH += $(CICC_PATH);$(_HERE_);", libraries}
}

// link uses no symbolic link, since those need administrator rights. A hard
// link needs the same volume and, as Program Files denies, the right to write.
func link(source, dest string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a dangling link in the toolkit
	case info.IsDir() && junction(source, dest) == nil:
		return nil
	case info.IsDir():
		entries := Files{}
		entries.addEntries(source, "", everything)
		return linkAll(dest, entries)
	case os.Link(source, dest) == nil:
		return nil
	case info.Size() > maxCopiedBytes && environ.Exe(source) != source:
		return nil
	}
	return copyFile(source, dest, 0o755)
}

// linkFolder is linkAll, with one junction where files are all of one folder.
func linkFolder(dest string, files Files) error {
	if names := files.Names(); len(names) > 0 {
		whole, dir := Files{}, filepath.Dir(files[names[0]])
		whole.addEntries(dir, "", everything)
		same := len(whole) == len(files) && !slices.ContainsFunc(names, func(name string) bool { return whole[name] != files[name] })
		if same && os.MkdirAll(filepath.Dir(dest), 0o755) == nil && junction(dir, dest) == nil {
			return nil
		}
	}
	return linkAll(dest, files)
}

// linkTools copies each tool once at most, and leaves out the gigabytes of DLLs.
func linkTools(bin, compilerDir string, tools Files) error {
	wanted, again := Files{}, Files{}
	for name, source := range tools {
		if strings.EqualFold(filepath.Ext(name), ".dll") || name == "x64" || name == "x86_64" {
			continue
		}
		// A junction must not lead into the view, which is renamed once it is built.
		wanted[name], again[name] = source, source
		if environ.IsProgram(source) && environ.Exe(name) == name {
			again[name] = filepath.Join(bin, name)
		}
	}
	if err := linkAll(bin, wanted); err != nil {
		return err
	}
	return linkAll(compilerDir, again)
}

func linkAliases(Dir) error { return nil }

// junction makes dest lead to a folder. It needs NTFS and a local target.
func junction(target, dest string) (err error) {
	root, _ := windows.UTF16PtrFromString(filepath.VolumeName(target) + `\`)
	if strings.HasPrefix(target, `\\`) || windows.GetDriveType(root) == windows.DRIVE_REMOTE {
		return windows.ERROR_NOT_SUPPORTED
	}
	if err := os.Mkdir(dest, 0o755); err != nil {
		return err
	}
	if err = setMountPoint(dest, target); err == nil {
		_, err = os.Readlink(dest)
	}
	if err != nil {
		_ = os.Remove(dest)
	}
	return err
}

func setMountPoint(dir, target string) error {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	data := mountPointData(target)
	var returned uint32
	return windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}

// mountPointData returns a REPARSE_DATA_BUFFER: the tag, the length of the rest,
// the place and length of two names, and the names, each ended by a zero.
func mountPointData(target string) []byte {
	substitute, _ := windows.UTF16FromString(`\??\` + target)
	shown, _ := windows.UTF16FromString(target)
	first, second := uint16(2*len(substitute)), uint16(2*len(shown))
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	data, _ = binary.Append(data, binary.LittleEndian, slices.Concat([]uint16{8 + first + second, 0, 0, first - 2, first, second - 2}, substitute, shown))
	return data
}
