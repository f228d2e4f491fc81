package view

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"testing"
)

// Under Wine, which has no junctions, this takes the way through hard links.
func TestLinkedFolderOutlivesItsLink(t *testing.T) {
	source, aside := filepath.Join(t.TempDir(), "é (x86)"), filepath.Join(t.TempDir(), "aside")
	if err := writeFile(filepath.Join(source, "deep", "a.lib"), "text"); err != nil {
		t.Fatal(err)
	}
	if err := linkAll(aside, Files{"lib": source}); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(aside, aside+"2"); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(aside+"2", "lib", "deep", "a.lib")); string(text) != "text" {
		t.Errorf("through the link: %q, %v", text, err)
	}
	if err := os.RemoveAll(aside + "2"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(source, "deep", "a.lib")); err != nil {
		t.Error(err)
	}
}

func TestMountPointData(t *testing.T) {
	const want = "030000a0" + "2000" + "0000" + "0000" + "0e00" + "1000" + "0600" + "5c003f003f005c0043003a005c000000" + "43003a005c000000"
	if got := hex.EncodeToString(mountPointData(`C:\`)); got != want {
		t.Errorf("got %s", got)
	}
}
