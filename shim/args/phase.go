package args

import (
	"path/filepath"
	"strings"
)

// Phase is what a command line produces.
type Phase int

// The phases. From PTX to Link they compile their sources.
const (
	Query        Phase = iota // prints something about the compiler itself
	Dependencies              // -M
	Preprocess                // -E
	PTX
	Cubin
	DeviceIR // OptiX IR or LTO IR
	Fatbin
	Object
	Archive
	DeviceLink
	Link
)

// OneArch reports whether the phase's output holds a single architecture.
func (p Phase) OneArch() bool { return p == PTX || p == Cubin || p == DeviceIR }

// Links reports whether the phase reads libraries.
func (p Phase) Links() bool { return p == Link || p == DeviceLink }

// Sources returns the inputs that are compiled, as opposed to linked.
func (l Line) Sources() []string {
	forced := l.Has("-x")
	var sources []string
	for _, input := range l.Values(Input) {
		switch filepath.Ext(input) {
		case ".cu", ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cuh", ".h", ".hpp":
			sources = append(sources, input)
		case ".o", ".obj", ".a", ".lib", ".so":
		default:
			if forced && !strings.Contains(input, ".so.") {
				sources = append(sources, input)
			}
		}
	}
	return sources
}

// CUDASources returns the inputs that nvcc compiles as CUDA.
func (l Line) CUDASources() []string {
	language := l.Value("-x")
	var sources []string
	for _, source := range l.Sources() {
		if language == "cu" || language == "" && filepath.Ext(source) == ".cu" {
			sources = append(sources, source)
		}
	}
	return sources
}

// Outputs returns the files that a line that does not link writes, where it can tell.
func (l Line) Outputs(phase Phase, objectExtension string) []string {
	if output := l.Value("-o"); output != "" {
		return []string{output}
	}
	extension := map[Phase]string{PTX: ".ptx", Cubin: ".cubin", Fatbin: ".fatbin", Object: objectExtension}[phase]
	if extension == "" {
		return nil
	}
	var outputs []string
	for _, source := range l.Sources() {
		stem := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
		outputs = append(outputs, filepath.Join(l.Value("-odir"), stem+extension))
	}
	return outputs
}

// DependencyFileOf returns where -MD writes when -MF does not say.
func DependencyFileOf(output string) string {
	return strings.TrimSuffix(output, filepath.Ext(output)) + ".d"
}
