package caching

import (
	"os"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/rules"
	"nvshim/toolchains"
)

// These start the options with which a compiler reads or writes files besides
// its source, headers and output.
var (
	gccFileOptions = []string{
		"--coverage", "-coverage", "-ftest-coverage", "-fprofile-", "-fcs-profile-", "-fauto-profile", "-fbranch-probabilities",
		"-fstack-usage", "-fcallgraph-info", "-gsplit-dwarf", "-fdump-", "-fopt-info", "-fsave-optimization-record",
		"-ftime-", "-save-temps", "--save-temps", "-aux-info", "--serialize-diagnostics", "-fdiagnostics-add-output",
		"-fplugin", "-fpass-plugin", "-specs", "--specs", "-wrapper", "-fmodule", "-Wa,-a", "-Wp,-M", "-Xassembler",
	}
	clFileOptions = []string{"Zi", "ZI", "FA", "Fa", "FR", "Fr", "Yc", "Yu", "sourceDependencies", "analyze"}
)

// usesOtherFiles reports whether a compile has an input that a cache would not
// hash, or an output that a hit would not write.
func usesOtherFiles(plan rules.Plan) bool {
	line, forCL := plan.Line, hostDialect(plan) == args.CL
	var words []string
	if plan.Dialect == args.NVCC {
		forHost := handedToHost(plan)
		if line.Has("-keep", "-keep-dir", "-save-temps", "-time", "-fdevice-time-trace") || forCL && line.Has("-g") ||
			forHost.Has(args.OptionsFile, "-MD", "-MMD") {
			return true
		}
		words = strings.Fields(strings.Join(args.Items(args.NVCC, line, "-Xptxas", "-Xcicc", "-Xcudafe", "-Xfatbin"), " "))
		line = forHost
	} else {
		line = line.Without(args.Input, "-o", "-MF", "-MT", "-MQ")
	}
	words = append(words, line.Without("-D", "-I", "-isystem", "-include", "-imacros").Inlined().Words()...)
	return slices.ContainsFunc(words, func(word string) bool { return isFileOption(word, forCL) || namesFile(word) })
}

func isFileOption(word string, forCL bool) bool {
	prefixes := gccFileOptions
	if forCL {
		word, prefixes = strings.TrimLeft(word, "-/"), clFileOptions
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// namesFile covers the options that read a file, whatever they are called.
func namesFile(word string) bool {
	value := word[strings.LastIndexAny(word, "=@")+1:]
	if strings.HasPrefix(value, "-") {
		return false
	}
	info, err := os.Stat(value)
	return err == nil && info.Mode().IsRegular()
}

func hostDialect(plan rules.Plan) args.Dialect {
	switch {
	case plan.Dialect != args.NVCC:
		return plan.Dialect
	case plan.Host.Family == toolchains.MSVC:
		return args.CL
	}
	return args.GCC
}

// handedToHost returns the options that nvcc passes on to the host compiler.
func handedToHost(plan rules.Plan) args.Line {
	if plan.Dialect != args.NVCC {
		return nil
	}
	return args.Split(hostDialect(plan), args.HostWords(plan.Line)...)
}
