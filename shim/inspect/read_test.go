package inspect

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"nvshim/toolchains"
)

type sample struct {
	name string
	data []byte
	want string
}

func samples() []sample {
	fatbin := fatbinOf(machineCode("12.4", "sm_75", "k"), machineCode("12.4", "sm_90a", "k"), ptx("8.4", "sm_80", "k"))
	const code = "sm_75 sm_90a compute_80"
	object, text := objectOf(fatbin), ptxOf("8.8", "sm_100f", "k")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	return []sample{
		{"fatbin", fatbin, "in: " + code},
		{"lz4", fatbinOf(entryOf(kindCubin, "sm_86", "1.7", flagLZ4, cubinOf("12.4", "sm_86", 99, "k"))), "in: sm_86"},
		{"zstd", fatbinOf(entryOf(kindCubin, "sm_120f", "1.8", flagZstd, cubinOf("13.0", "sm_120", 99, "k"))), "in: sm_120f"},
		{"unknown kind of image", fatbinOf(entryOf(64, "sm_80", "1", 0, []byte("?")), ptx("8.4", "sm_80", "k")), "in: compute_80"},
		{"old cubin", cubinOf("11.8", "sm_61", 0, "k"), "in: sm_61"},
		{"old cubin for one GPU", cubinOf("12.4", "sm_90a", 0, "k"), "in: sm_90a"},
		{"new cubin", cubinOf("13.2", "sm_120", 0, "k"), "in: sm_120"},
		{"new cubin for one GPU", cubinOf("13.2", "sm_100a", 0, "k"), "in: sm_100a"},
		{"PTX", text, "in: compute_100f"},
		{"PTX with CRLF in UTF-16", must(utf16.Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))), "in: compute_100f"},
		{"PTX with marks in comments and strings", []byte("/* .version 1.0 { */ .version 8.0 .target sm_75, debug\n" +
			".file 1 \"/* {\"\n.entry k() { // }\n}"), "in: compute_75"},
		{"object", object, "in: " + code},
		{"program with the link's empty module", objectOf(fatbinOf(machineCode("12.4", "sm_52")), fatbin), "in: " + code},
		{"program with its device link's input", hostELF(named{".nv_fatbin", fatbinOf(machineCode("12.4", "sm_75", "k"))},
			named{"__nv_relfatbin", fatbin}), "in: sm_75 compute_80"},
		{"DLL", coffOf(true, ".nv_fatb", fatbin), "in: " + code},
		{"COFF object", coffOf(false, "__nv_rel", fatbin), "in: " + code},
		{"big COFF object", slices.Concat([]byte(bigObjectMagic), make([]byte, 99), fatbin), "in: " + code},
		{"GNU archive", arOf(named{"/", []byte("odd")}, named{"//", []byte("x/\na long name.o/\n")}, named{"/3", object},
			named{"notes/", []byte("hi")}, named{"b.o/", object}), "in(a long name.o): " + code + "; in(b.o): " + code},
		{"BSD archive", arOf(named{"#1/4", append([]byte("k.o\x00"), object...)}), "in(k.o): " + code},
		{"wheel", zipOf(named{"p/", nil}, named{"p/a.py", []byte("x = 1")}, named{"p/data.zip", []byte(zipMagic + "junk")},
			named{"../k.a", arOf(named{"k.o/", object})}), "in(../k.a)(k.o): " + code},
		{"embedded code", hostELF(named{".rodata", slices.Concat(text, []byte("src/*.cu"), ptxOf("8.0", "sm_75", "k"), []byte("panic {\x01"),
			cubinOf("12.4", "sm_89", 0, "k"), fatbinOf(machineCode("12.4", "sm_70", "k")))}),
			"in: sm_70 sm_89 compute_75 compute_100f"},
		{"scraps that resemble code", hostELF(named{".rodata", slices.Concat([]byte(fatbinMagic+elfMagic+"\n.version %d"),
			ptxOf("8.0", "sm_75"))}), ""},
	}
}

func TestFormats(t *testing.T) {
	for _, s := range samples() {
		for _, kernel := range []string{"", "k"} {
			contents, err := readBytes(s.data, kernel)
			if got := listing(contents); err != nil || got != s.want {
				t.Errorf("%s, kernel %q: got %q, %v; want %q", s.name, kernel, got, err, s.want)
			}
		}
	}
}

func TestCodeAcrossTheSearchsChunks(t *testing.T) {
	for shift := range 100 {
		data := slices.Concat(make([]byte, searchChunk-150+shift), cubinOf("12.4", "sm_80", 0, "k"), ptxOf("8.0", "sm_75", "k"))
		contents := must(readBytes(hostELF(named{".rodata", data}), ""))
		if got := listing(contents); got != "in: sm_80 compute_75" || len(contents.Files[0].Modules) != 2 {
			t.Fatalf("shift %d: %+v", shift, contents)
		}
	}
}

func TestLargeImagesAreReadInPart(t *testing.T) {
	for _, packing := range []uint64{0, flagZstd} {
		data := fatbinOf(entryOf(kindCubin, "sm_90", "1.8", packing, cubinOf("13.1", "sm_90", 4<<20, "first", "second")))
		r := &reader{}
		must(0, r.readData("in", sectionOf(data), 0, false))
		module := r.Files[0].Modules[0]
		if r.unpacked > glance || module.Example != "first" || module.CUDA != toolchains.V(13, 1) || module.Empty {
			t.Errorf("read %d bytes to learn %+v", r.unpacked, module)
		}
	}
}

func TestLargeWheelMemberLeavesNoFile(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("TMP", scratch)
	filler := make([]byte, inMemory)
	must(rand.NewChaCha8([32]byte{}).Read(filler[:inMemory/50]))
	library := hostELF(named{".data", filler}, named{".nv_fatbin", fatbinOf(machineCode("12.4", "sm_80", "k"))})
	if got := listing(must(readBytes(zipOf(named{"k.so", library}), ""))); got != "in(k.so): sm_80" {
		t.Error(got)
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestRefusals(t *testing.T) {
	fatbin := fatbinOf(entryOf(kindCubin, "sm_80", "1.7", flagLZ4, cubinOf("12.4", "sm_80", 0, "k")))
	changed := func(offset int, value uint32) []byte {
		data := slices.Clone(fatbin)
		binary.LittleEndian.PutUint32(data[offset:], value)
		return data
	}
	nested := objectOf(fatbin)
	for range MaxDepth + 1 {
		nested = zipOf(named{"a.whl", nested})
	}
	// The last section's header is copied over the one before it.
	overlapping := hostELF(named{".data", nil}, named{".nv_fatbin", make([]byte, 9999)})
	copy(overlapping[len(overlapping)-128:], overlapping[len(overlapping)-64:])
	var claim bytes.Buffer
	writer := zip.NewWriter(&claim)
	must(writer.CreateRaw(&zip.FileHeader{Name: "k.so", UncompressedSize64: MaxUnpacked + 1}))
	must(0, writer.Close())

	for _, s := range []sample{
		{"empty", nil, "not in a format"},
		{"source", []byte("// kernel\n__global__ void k() {}"), "not in a format"},
		{"thin archive", []byte(thinArMagic), "thin archive"},
		{"junk after a fatbin", append(slices.Clone(fatbin), "junk junk junk junk"...), "no valid header"},
		{"entry without a size", changed(16+4, 0), "no valid header"},
		{"architecture", changed(16+28, 5000), "architecture 5000"},
		{"payload", changed(16+64, 0xffffffff), "does not decompress"},
		{"zstd payload", changed(16+40, flagZstd), "does not decompress"},
		{"huge image", changed(16+56, MaxImageSize+1), "past a limit: an image is larger"},
		{"PTX without a target", []byte(".version 8.0\n"), ".target"},
		{"PTX cut in a kernel", []byte(".version 8.0\n.target sm_80\n.entry k() {"), "cut short"},
		{"member of a wheel", zipOf(named{"k.so", objectOf(fatbin)[:99]}), "in(k.so) is damaged: it is cut short"},
		{"sections", overlapping, "overlap"},
		{"nesting", nested, "nested more than"},
		{"claimed size", claim.Bytes(), "unpacks to more than 32 GiB"},
		{"zip bomb", zipOf(named{"k.so", hostELF(named{".data", make([]byte, inMemory)})}), "times its size"},
	} {
		_, err := readBytes(s.data, "")
		if problem, ok := errors.AsType[*toolchains.Problem](err); !ok || !strings.Contains(problem.Cause, s.want) {
			t.Errorf("%s: got %v; want %q", s.name, err, s.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	fatbin := fatbinOf(machineCode("12.4", "sm_80", "k"))
	for i, data := range [][]byte{fatbin, objectOf(fatbin), cubinOf("13.0", "sm_80", 0, "k"), coffOf(true, ".nv_fatb", fatbin),
		arOf(named{"k.fatbin/", fatbin}), zipOf(named{"k.fatbin", fatbin})} {
		for size := len(arMagic) + 1; size < len(data); size++ {
			if _, err := readBytes(data[:size], ""); err == nil {
				t.Fatalf("format %d passes with %d of %d bytes", i, size, len(data))
			}
		}
	}
}

func TestFolderAndRelease(t *testing.T) {
	root := t.TempDir()
	library := filepath.Join(root, "lib", "libcudadevrt.a")
	must(0, os.Mkdir(filepath.Dir(library), 0o755))
	object := hostELF(named{"__nv_relfatbin", fatbinOf(machineCode("11.8", "sm_80", "k"))})
	must(0, os.WriteFile(library, arOf(named{"rt.o/", object}), 0o644))
	must(0, os.WriteFile(filepath.Join(root, "notes.txt"), []byte("hello"), 0o644))
	must(0, os.WriteFile(filepath.Join(root, "probe"), objectOf(fatbinOf(machineCode("11.8", "sm_52"))), 0o644))
	// Windows may refuse links; the result is the same without them.
	_ = errors.Join(os.Symlink(library, filepath.Join(root, "same.a")), os.Symlink(root, filepath.Join(root, "loop")),
		os.Symlink("nowhere", filepath.Join(root, "broken")))

	if got, want := listing(must(Read(root, ""))), library+"(rt.o): sm_80"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := must(Release(library)); got != toolchains.V(11, 8) {
		t.Errorf("release %s", got)
	}
}

func TestPlainName(t *testing.T) {
	for symbol, want := range map[string]string{
		"cast_f32_bf16":                          "cast_f32_bf16",
		"_Z3addPfS_":                             "add",
		"_Z3add6Params":                          "add",
		"_ZL3addPf":                              "add",
		"_ZN2ns2v25scaleIfEEvPT_":                "ns::v2::scale",
		"_ZN2at12_GLOBAL__N_14fillEPf":           "at::fill",
		"__nv_static_20__ab_4_k_cu_cd__ZL3addPf": "add",
		"_Z99short":                              "_Z99short",
	} {
		if got := PlainName(symbol); got != want {
			t.Errorf("PlainName(%q) = %q, want %q", symbol, got, want)
		}
	}
}
