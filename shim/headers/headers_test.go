package headers

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nvshim/shim/args"
	"nvshim/toolchains/environ"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// project makes a working folder whose source includes last/part/part.h, which holds text.
func project(t *testing.T, text string) Search {
	t.Chdir(t.TempDir())
	for _, name := range []string{"first/other.h", "last/common.h", "last/table", "system/math.h", "system/sys/types.h"} {
		write(t, name, "")
	}
	write(t, "src/k.cu", "#include <part/part.h>\n")
	write(t, "last/part/part.h", text)
	return Search{
		Files: []string{"src/k.cu", "forced.h"}, Defines: []string{`CONFIG=\"config.h\"`},
		Own: []string{"first", "absent", "last", "./last"}, Fixed: []string{"system"},
	}
}

func TestFingerprintFollowsWhatACompileCouldRead(t *testing.T) {
	for _, c := range []struct {
		name, text, added string
		changes           bool
	}{
		{"an earlier folder", "#include <common.h>", "first/common.h", true},
		{"a folder that did not exist", "#include <common.h>", "absent/common.h", true},
		{"a neighbour", `#include "common.h"`, "last/part/common.h", true},
		{"a neighbour with no extension", `#  include"table"`, "last/part/table", true},
		{"a neighbour of the folder above", `#include "../x/common.h"`, "last/x/common.h", true},
		{"a BOM and CRLF", "\uFEFF#include \"common.h\"\r\n", "last/part/common.h", true},
		{"include_next", "#include_next <next>", "last/next", true},
		{"a comment before the name", "#include /* new */ <next.h>", "first/next.h", true},
		{"a test for a header", "#if __has_include(<extra.h>)", "first/extra.h", true},
		{"a test for a system header", "#if A < 2 && \\\r\n __has_include(<extra.h>)", "system/extra.h", true},
		{"a name in a macro", `#define NAME "sub/extra.h"`, "last/part/sub/extra.h", true},
		{"a name in -D", "", "first/config.h", true},
		{"a name that a macro makes", "#include QUOTE(common.h)", "last/part/common.h", true},
		{"a forced include", "", "forced.h", true},
		{"a name that the toolchain asks for", "", "first/math.h", true},
		{"the same, in a subfolder", "", "last/sys/types.h", true},

		{"a header that nothing asks for", `#include "common.h"`, "last/part/unused.h", false},
		{"a neighbour of an angled name", "#include <common.h>", "last/part/common.h", false},
		{"the build's output", `#define PROGRAM "app"`, "last/part/app", false},
		{"a name in code", `auto name = "extra.h";`, "first/extra.h", false},
		{"a folder's namesake", "", "first/sys/own.h", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			search := project(t, c.text)
			before := search.Reach().Fingerprint
			write(t, c.added, "")
			if changed := search.Reach().Fingerprint != before; changed != c.changes {
				t.Errorf("adding %s: changed is %v", c.added, changed)
			}
		})
	}
}

func TestFingerprintIsTheSameForACopyElsewhere(t *testing.T) {
	var fingerprints []string
	for range 2 {
		search := project(t, `#include "common.h"`)
		search.Files[0], _ = filepath.Abs(search.Files[0])
		search.Own[0], _ = filepath.Abs(search.Own[0])
		fingerprints = append(fingerprints, search.Reach().Fingerprint)
	}
	if fingerprints[0] != fingerprints[1] {
		t.Errorf("got %q", fingerprints)
	}
}

func TestFingerprintFollowsLinksAndEnds(t *testing.T) {
	if environ.Windows {
		t.Skip("links need a privilege")
	}
	search := project(t, "#include \"../part/part.h\"\n#include <loop/part/part.h>\n#include <linked/../common.h>\n#include </dev/zero>")
	write(t, "far/inner/.keep", "")
	for link, target := range map[string]string{"first/loop": ".", "last/loop": ".", "first/again": ".", "last/again": ".", "first/linked": "../far/inner"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	before := search.Reach().Fingerprint
	if write(t, "far/common.h", ""); search.Reach().Fingerprint == before {
		t.Error("a header above a link's target went unseen")
	}
}

func TestReachNoticesEmbeddedFiles(t *testing.T) {
	for text, want := range map[string]bool{`asm(".incbin \"weights\"");`: true, `asm("nop");`: false} {
		if got := project(t, text).Reach().Embeds; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestSearchOfReadsEveryWayToNameAFolder(t *testing.T) {
	line := args.Split(args.NVCC, "-c", "k.cu", "-Ia,b", "--system-include=c", "-Xcompiler", "-iquote,d,-Ie", "--pre-include", "f.h", "-DX=1")
	search := SearchOf(args.NVCC, line, args.Split(args.GCC, args.HostWords(line)...), environ.Env{"CPATH=g"}, nil)
	got := slices.Concat(search.Files, search.Defines, search.Own)
	if want := []string{"k.cu", "f.h", "X=1", "a", "b", "c", "d", "e", "g"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
