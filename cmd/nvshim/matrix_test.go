//go:build real

package main

import (
	"os"
	"strings"
	"testing"

	"nvshim/patches"
)

// TestMatrix builds and runs one program with each toolkit, default gcc and C
// library. Run with -v, it logs whether the plain build works too.
func TestMatrix(t *testing.T) {
	nvshim, cache := buildProgram(t, "nvshim", "."), t.TempDir()
	source, err := os.ReadFile("../../testdata/matrix.cu")
	if err != nil {
		t.Fatal(err)
	}
	for cuda := range strings.FieldsSeq("11.8 12.0 12.4 12.9 13.0 13.2") {
		for gcc := range strings.FieldsSeq("gcc-11 gcc-12 gcc-13 gcc-14 gcc-15") {
			for _, glibc := range []string{"2.36", "2.41"} {
				t.Run(cuda+"/"+gcc+"/"+glibc, func(t *testing.T) {
					t.Parallel()
					cell := patches.Reproducer{
						CUDA: cuda, Host: gcc + "+glibc-" + glibc, Files: map[string]string{"matrix.cu": string(source)},
						Command: "nvcc -arch=sm_80 -std=c++17 -DGLIBC_MINOR=" + glibc[2:] + " matrix.cu -o app",
						Env:     map[string]string{"LIBC": "{glibc-" + glibc + "}/usr/lib/x86_64-linux-gnu"},
						Check:   `"$LIBC/ld-linux-x86-64.so.2" --library-path "$LIBC" ./app`,
					}
					env := reproducerEnv(t, nvshim, cell).With("XDG_CACHE_HOME", cache)
					// On such a system, the older compilers have its C library too.
					for _, older := range []string{"gcc-12", "gcc-11"} {
						dir, err := lab(older + "+glibc-" + glibc)
						if err != nil {
							t.Fatal(err)
						}
						env = env.With("PATH", strings.Replace(env.Get("PATH"), ":/usr/bin:", ":"+dir+":/usr/bin:", 1))
					}
					r := reproduction{t, cell, env}
					if result := r.attempt(nvshim, "run", "--"); !result.works {
						t.Error(result.log)
					}
					if testing.Verbose() {
						t.Log("plain build works:", r.attempt().works)
					}
				})
			}
		}
	}
}
