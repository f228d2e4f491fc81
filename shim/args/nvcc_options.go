package args

type valueKind int

const (
	noValue valueKind = iota
	oneValue
	pathList    // split at commas; only double quotes protect one
	escapedList // split at commas; a backslash protects one too
)

type nvccOption struct {
	short, long string
	kind        valueKind
}

// nvccOptions holds every option that takes a value, so that the value is not
// taken for an input, and the switches that a rule looks for or that could be
// misread as a one-letter option with its value attached.
var nvccOptions = []nvccOption{
	{"-I", "--include-path", pathList},
	{"-D", "--define-macro", escapedList},
	{"-U", "--undefine-macro", escapedList},
	{"-L", "--library-path", pathList},
	{"-l", "--library", pathList},
	{"-O", "--optimize", oneValue},
	{"-m", "--machine", oneValue},
	{"-t", "--threads", oneValue},
	{"-o", "--output-file", oneValue},
	{"-x", "--x", oneValue},
	{"-isystem", "--system-include", pathList},
	{"-include", "--pre-include", pathList},
	{"-std", "--std", oneValue},
	{"-arch", "--gpu-architecture", oneValue},
	{"-code", "--gpu-code", pathList},
	{"-gencode", "--generate-code", oneValue},
	{"-ccbin", "--compiler-bindir", oneValue},
	{"-odir", "--output-directory", oneValue},
	{"-optf", "--options-file", pathList},
	{"-Xcompiler", "--compiler-options", escapedList},
	{"-Xlinker", "--linker-options", pathList},
	{"-Xarchive", "--archive-options", escapedList},
	{"-Xptxas", "--ptxas-options", escapedList},
	{"-Xnvlink", "--nvlink-options", escapedList},
	{"-Xcudafe", "--cudafe-options", escapedList},
	{"-Xfatbin", "--fatbin-options", escapedList},
	{"-Xcicc", "--cicc-options", escapedList},
	{"-MF", "--dependency-output", oneValue},
	{"-MT", "--dependency-target-name", oneValue},
	{"-rdc", "--relocatable-device-code", oneValue},
	{"-cudart", "--cudart", oneValue},
	{"-cudadevrt", "--cudadevrt", oneValue},
	{"-static-global-template-stub", "--static-global-template-stub", oneValue},

	{"-c", "--compile", noValue},
	{"-dc", "--device-c", noValue},
	{"-dw", "--device-w", noValue},
	{"-cuda", "--cuda", noValue},
	{"-ptx", "--ptx", noValue},
	{"-cubin", "--cubin", noValue},
	{"-fatbin", "--fatbin", noValue},
	{"-optix-ir", "--optix-ir", noValue},
	{"-ltoir", "--ltoir", noValue},
	{"-E", "--preprocess", noValue},
	{"-M", "--generate-dependencies", noValue},
	{"-MM", "--generate-nonsystem-dependencies", noValue},
	{"-MD", "--generate-dependencies-with-compile", noValue},
	{"-MMD", "--generate-nonsystem-dependencies-with-compile", noValue},
	{"-MP", "--generate-dependency-targets", noValue},
	{"-dlink", "--device-link", noValue},
	{"-link", "--link", noValue},
	{"-lib", "--lib", noValue},
	{"-run", "--run", noValue},
	{"-shared", "--shared", noValue},
	{"-V", "--version", noValue},
	{"-h", "--help", noValue},
	{"-v", "--verbose", noValue},
	{"-g", "--debug", noValue},
	{"-G", "--device-debug", noValue},
	{"-dryrun", "--dryrun", noValue},
	{"-keep", "--keep", noValue},
	{"-save-temps", "--save-temps", noValue},
	{"-clean", "--clean-targets", noValue},
	{"-arch-ls", "--list-gpu-arch", noValue},
	{"-code-ls", "--list-gpu-code", noValue},
	{"-lineinfo", "--generate-line-info", noValue},
	{"-lto", "--lto", noValue},
	{"-dlto", "--dlink-time-opt", noValue},
	{"-noprof", "--dont-use-profile", noValue},
	{"-use-local-env", "--use-local-env", noValue},
	{"-allow-unsupported-compiler", "--allow-unsupported-compiler", noValue},
	{"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", noValue},
	{"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", noValue},
	{"-forward-unknown-opts", "--forward-unknown-opts", noValue},

	{"-Werror", "--Werror", pathList},
	{"-Ofc", "--Ofast-compile", oneValue},
	{"-arbin", "--archiver-binary", oneValue},
	{"-brief-diag", "--brief-diagnostics", oneValue},
	{"-compress-mode", "--compress-mode", oneValue},
	{"-dQ", "--version-ident", oneValue},
	{"-ddp", "--dependency-drive-prefix", oneValue},
	{"-default-stream", "--default-stream", oneValue},
	{"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", oneValue},
	{"-device-stack-protector", "--device-stack-protector", oneValue},
	{"-diag-error", "--diag-error", pathList},
	{"-diag-suppress", "--diag-suppress", pathList},
	{"-diag-warn", "--diag-warn", pathList},
	{"-dopt", "--dopt", oneValue},
	{"-dp", "--drive-prefix", oneValue},
	{"-e", "--entries", pathList},
	{"-fdevice-sanitize", "--fdevice-sanitize", oneValue},
	{"-fdevice-time-trace", "--fdevice-time-trace", oneValue},
	{"-fmad", "--fmad", oneValue},
	{"-frandom-seed", "--frandom-seed", oneValue},
	{"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", oneValue},
	{"-ftemplate-depth", "--ftemplate-depth", oneValue},
	{"-ftz", "--ftz", oneValue},
	{"-hls", "--host-linker-script", oneValue},
	{"-idp", "--input-drive-prefix", oneValue},
	{"-jtd", "--jump-table-density", oneValue},
	{"-keep-dir", "--keep-dir", oneValue},
	{"-ldir", "--libdevice-directory", oneValue},
	{"-maxrregcount", "--maxrregcount", oneValue},
	{"-opt-info", "--optimization-info", pathList},
	{"-prec-div", "--prec-div", oneValue},
	{"-prec-sqrt", "--prec-sqrt", oneValue},
	{"-qpp-config", "--qpp-config", oneValue},
	{"-run-args", "--run-args", escapedList},
	{"-sanitize", "--sanitize", oneValue},
	{"-split-compile", "--split-compile", oneValue},
	{"-split-compile-extended", "--split-compile-extended", oneValue},
	{"-target-dir", "--target-directory", oneValue},
	{"-time", "--time", oneValue},
}

func findNVCCOption(spelling string) (nvccOption, bool) {
	for i := range nvccOptions {
		if option := &nvccOptions[i]; option.short == spelling || option.long == spelling {
			return *option, true
		}
	}
	return nvccOption{}, false
}
