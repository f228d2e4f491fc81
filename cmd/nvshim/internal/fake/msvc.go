package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/textfile"
)

// withOptionsFiles replaces a line that is one of nvshim's options files by the file's words.
func withOptionsFiles(arguments []string) []string {
	if len(arguments) == 0 || len(arguments) > 2 || !strings.HasSuffix(arguments[len(arguments)-1], ".rsp") {
		return arguments
	}
	path := strings.TrimPrefix(arguments[len(arguments)-1], "@")
	if !strings.HasPrefix(filepath.Base(path), "nvshim-") {
		return arguments
	}
	text, err := textfile.Read(path, 16<<20)
	check(err)
	words := environ.SplitWindows(text)
	fmt.Printf("from a file, %d words: %s ... %s\n", len(words), words[0], strings.Join(words[max(0, len(words)-5):], " "))
	return words
}

// runCL keeps the rules that nvcc.exe 13.2 shows: cl must be on PATH, agree with
// -ccbin, and have vcvarsall.bat seven folders above it.
func runCL(arguments []string) {
	fatal := func(message string) {
		fmt.Println("nvcc fatal   :", message)
		os.Exit(1)
	}
	cl, err := exec.LookPath("cl.exe")
	if err != nil {
		fatal("Cannot find compiler 'cl.exe' in PATH")
	}
	if i := slices.Index(arguments, "-ccbin"); i >= 0 && !strings.EqualFold(arguments[i+1], cl) {
		fatal("cl.exe in PATH is different than one specified with -ccbin")
	}
	if _, err := os.Stat(filepath.Join(cl, strings.Repeat("../", 8), "VC/Auxiliary/Build/vcvarsall.bat")); err != nil {
		fatal("Host compiler targets unsupported OS.")
	}
	command := exec.Command(cl, "-E")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	check(command.Run())
	if strings.EqualFold(filepath.Base(filepath.Dir(cl)), "x86") {
		fatal("asm operand type size(8) does not match type/size implied by constraint 'r'")
	}
}
