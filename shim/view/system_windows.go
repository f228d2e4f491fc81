package view

import "os"

var systemSettings = []string{
	"PATH += $(CICC_PATH);$(_HERE_);",
	`LIBRARIES =+ $(_SPACE_) "/LIBPATH:$(TOP)/lib/x64"`,
}

// link uses no symbolic link, since those need administrator rights.
func link(source, dest string) error {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return linkOrCopy(source, dest)
	}
	entries := Files{}
	entries.addEntries(source, "", everything)
	return linkAll(dest, entries)
}

func linkAliases(Dir) error { return nil }
