package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"nvshim/toolchains"
)

// fuzzFormats checks that any mutation of the samples with these magic numbers
// is either judged or refused in words.
func fuzzFormats(f *testing.F, magics ...string) {
	for _, s := range samples() {
		if slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(s.data, []byte(magic)) }) {
			f.Add(s.data, true)
			f.Add(s.data, false)
		}
	}
	target := toolchains.Target{GPUs: []toolchains.Arch{{Number: 75}, {Number: 120}}, Driver: toolchains.V(12, 8)}
	f.Fuzz(func(t *testing.T, data []byte, seek bool) {
		contents, err := readBytes(data, map[bool]string{true: "k"}[seek])
		if err != nil {
			if _, worded := errors.AsType[*toolchains.Problem](err); !worded {
				t.Fatal(err)
			}
			return
		}
		for _, verdict := range contents.Judge(contents.Relevant(), target) {
			if verdict.Reason == "" || verdict.Runs == Yes && len(verdict.Gaps) > 0 {
				t.Fatalf("%+v", verdict)
			}
		}
	})
}

func FuzzFatbin(f *testing.F) { fuzzFormats(f, fatbinMagic) }

// FuzzBinary covers cubins, host binaries and the search for embedded code.
func FuzzBinary(f *testing.F) { fuzzFormats(f, elfMagic, "MZ", "\x64\x86", bigObjectMagic) }

func FuzzArchive(f *testing.F) { fuzzFormats(f, arMagic, zipMagic) }

func FuzzPTX(f *testing.F) {
	f.Add(ptxOf("8.4", "sm_90a", "k", "_ZN2ns5scaleIfEEvPT_"), false)
	f.Add([]byte(".version 7.0 /**/ .target sm_80\n.file \"\\\"\"\n.entry __nv_static_1__ZL1kv(){{}}\x01"), true)
	f.Fuzz(func(t *testing.T, data []byte, embedded bool) {
		text, _ := parsePTX(bufio.NewReader(bytes.NewReader(data)), embedded)
		if text.size > int64(len(data)) {
			t.Fatalf("covers %d of %d bytes", text.size, len(data))
		}
		for _, kernel := range text.kernels {
			for word := range strings.SplitSeq(PlainName(kernel), "::") {
				if !bytes.Contains(data, []byte(word)) {
					t.Fatalf("invented %q", word)
				}
			}
		}
	})
}
