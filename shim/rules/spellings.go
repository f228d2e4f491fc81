package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// nvccWarnings are what nvcc's own -Werror takes.
var nvccWarnings = []string{
	"all-warnings", "cross-execution-space-call", "reorder", "deprecated-declarations",
	"default-stream-launch", "missing-launch-bounds", "ext-lambda-captures-this",
}

// respell returns what nvcc takes for an argument that is written as gcc or
// clang takes it, where nvcc has an option of the same name or none for the file.
func (p *planner) respell(arg args.Arg) (args.Line, bool) {
	switch {
	case arg.Is("-std"):
		return p.respellStandard(arg.Value)
	case arg.Is("-Werror") && len(arg.Words) == 1 && !slices.ContainsFunc(args.NVCC.Items(arg), isNVCCWarning):
		return args.Line{args.ForHost(arg.Words...)}, true
	case arg.Is("-frandom-seed") && len(arg.Words) == 1 && !slices.Contains(p.build.Toolkit.GCCLikeOptions, arg.Name):
		return args.Line{args.ForHost(arg.Words...)}, true
	case arg.Is("-static-global-template-stub") && arg.Value == "false" && p.build.Toolkit.Version.Less(toolchains.V(12, 8)):
		return nil, true // older releases know no other way
	case arg.Is("-x") && arg.Value == "cuda":
		return args.Line{args.NVCC.Option("-x", "cu")}, true
	case arg.Is(args.Input) && strings.Contains(arg.Value, ".so.") && args.IsNumber(arg.Value[strings.LastIndex(arg.Value, ".")+1:]) && p.Phase == args.Link:
		return args.Line{args.NVCC.Option("-Xlinker", arg.Value)}, true
	case arg.Is(args.Unknown):
		for _, name := range []string{"-isystem", "-MF", "-MT"} {
			if value, joined := strings.CutPrefix(arg.Value, name); joined && value != "" {
				return args.Line{args.NVCC.Option(name, value)}, true
			}
		}
	}
	return nil, false
}

func isNVCCWarning(name string) bool { return slices.Contains(nvccWarnings, name) }
