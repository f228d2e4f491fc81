package setup

import (
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// GeneratorWarning warns of CMake's Visual Studio generator, with which MSBuild
// runs nvcc and cl by their own paths. unseen says that the build has failed
// without one call of a stand-in.
func (r *Resolution) GeneratorWarning(env environ.Env, command []string, unseen bool) []toolchains.Change {
	if r.Host.Family != toolchains.MSVC || slices.Contains(r.Skip, generatorID) || !usesMSBuild(env, command, unseen) {
		return nil
	}
	return []toolchains.Change{{ID: generatorID, Warning: true, Text: "CMake's Visual Studio generator, its default, runs nvcc and cl without nvshim. " +
		"Configure a fresh build folder with -G Ninja, or set CMAKE_GENERATOR=Ninja"}}
}

const generatorID = "msvc-generator"

func usesMSBuild(env environ.Env, command []string, unseen bool) bool {
	words := environ.SplitWindows(env.Get("CMAKE_ARGS"))
	words = append(words, command...)
	generator := env.Get("CMAKE_GENERATOR")
	for i, word := range words {
		if name, found := strings.CutPrefix(word, "-G"); found && name == "" && i+1 < len(words) {
			generator = words[i+1]
		} else if found {
			generator = name
		}
	}
	if generator != "" && !strings.HasPrefix(generator, "Visual Studio") {
		return false
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(command, func(word string) bool { return slices.Contains(wanted, environ.ProgramName(word)) })
	}
	configures := has("cmake") && !has("--build", "--install", "--preset", "--workflow", "--version", "-e", "-E", "-p", "-P")
	return configures || has("msbuild") || unseen && has("pip", "uv", "setup.py")
}
