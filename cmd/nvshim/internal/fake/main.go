// Command fake plays nvcc, gcc, nvidia-smi and others in the golden tests. Its
// part is written in a file beside it, NAME.fake, as lines of key=value.
//
// As a compiler it prints its command line, writes its output, and obeys these
// lines in the sources that it is given:
//
//	// needs WORD: MESSAGE     fail with MESSAGE unless an argument contains WORD
//	// rejects WORD: MESSAGE   fail with MESSAGE if one does
//	// show VARIABLE           print a variable
//	// show-source             print the source itself
//	// show-file VARIABLE: NAME  print a file below a variable's folder
//	// run-cl                  as nvcc, find and run cl as nvcc.exe does
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains/lists"
)

func main() {
	self, err := os.Executable()
	check(err)
	text, err := os.ReadFile(self + ".fake")
	check(err)
	part := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		part[key] = strings.ReplaceAll(value, `\n`, "\n")
	}
	arguments := os.Args[1:]
	// A key that is one of the options gives the answer to it.
	for _, key := range append(slices.Clone(arguments), "*") {
		key, _, _ = strings.Cut(key, "=")
		if answer, known := part[key]; known && (key == "*" || strings.HasPrefix(key, "-")) {
			fmt.Println(answer)
			if part["status"] != "" {
				os.Exit(1)
			}
			return
		}
	}
	compile(part["name"], arguments)
}

func compile(name string, arguments []string) {
	fmt.Println(name+":", strings.Join(arguments, " "))
	if strings.HasPrefix(name, "cl ") {
		fmt.Printf("cl INCLUDE=%s\ncl LIB=%s\n", os.Getenv("INCLUDE"), os.Getenv("LIB"))
	}
	arguments = withOptionsFiles(arguments)
	output := ""
	for i, argument := range arguments {
		switch {
		case i > 0 && arguments[i-1] == "-o":
			output = argument
		case argument == "-":
			text, err := io.ReadAll(os.Stdin)
			check(err)
			obey(string(text), arguments)
		case slices.Contains([]string{".cu", ".cpp", ".c"}, filepath.Ext(argument)) && argument[0] != '-':
			text, err := os.ReadFile(argument)
			check(err)
			obey(string(text), arguments)
		}
	}
	if output != "" {
		check(os.WriteFile(output, []byte(strings.Join(arguments, " ")+"\n"), 0o666))
	}
	if i := slices.Index(arguments, "-MF"); i >= 0 {
		sources := lists.Where(arguments, func(word string) bool { return filepath.Ext(word) == ".cu" })
		check(os.WriteFile(arguments[i+1], []byte(cmp.Or(output, "a.o")+": "+strings.Join(sources, " ")+"\n"), 0o666))
	}
}

func obey(source string, arguments []string) {
	for line := range strings.Lines(source) {
		order, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "// "), " ")
		word, message, _ := strings.Cut(rest, ": ")
		given := slices.ContainsFunc(arguments, func(argument string) bool { return strings.Contains(argument, word) })
		switch {
		case order == "needs" && !given, order == "rejects" && given:
			fmt.Fprintln(os.Stderr, message)
			os.Exit(3)
		case order == "show":
			fmt.Printf("%s=%s\n", word, os.Getenv(word))
		case order == "show-file":
			text, err := os.ReadFile(filepath.Join(os.Getenv(word), message))
			check(err)
			fmt.Print(string(text))
		case order == "run-cl":
			runCL(arguments)
		case order == "show-source":
			fmt.Print(source)
		}
	}
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fake:", err)
		os.Exit(1)
	}
}
