package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/lists"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

const channel = "conda-forge"

// conda is micromamba, mamba, conda or pixi.
type conda struct{ name, program string }

func (c conda) String() string { return c.name }

func findConda(env environ.Env) (conda, bool) {
	// A shell that has been set up for them has a function and one of these variables.
	variables := map[string]string{"micromamba": "MAMBA_EXE", "mamba": "MAMBA_EXE", "conda": "CONDA_EXE", "pixi": "PIXI_EXE"}
	for _, name := range []string{"micromamba", "mamba", "conda", "pixi"} {
		if program, found := env.Find(name, environ.Any); found {
			return conda{name, program}, true
		}
		if program := env.Get(variables[name]); filepath.IsAbs(program) && environ.ProgramName(program) == name && environ.IsProgram(program) {
			return conda{name, program}, true
		}
	}
	return conda{}, false
}

// NotOfferedError says that the channel lacks a toolchain, so that another may still be had.
type NotOfferedError struct{ *toolchains.Problem }

func (e NotOfferedError) Unwrap() error { return e.Problem }

// platform is conda's name for this system.
func platform() string {
	return map[string]string{
		"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64", "windows/amd64": "win-64", "windows/arm64": "win-arm64",
	}[runtime.GOOS+"/"+runtime.GOARCH]
}

// packages are conda's specs, as a name and a bound such as "=12.4".
type packages map[string]string

const anyVersion = ""

// packagesOf returns all that is wanted, and the names that a toolchain works without.
func (j *job) packagesOf() (wanted packages, optional []string) {
	if j.toolchain.Kind == GCC {
		return packages{"gxx_impl_" + platform(): "=" + j.toolchain.release(), "sysroot_" + platform(): "<=" + j.glibc()}, nil
	}
	optional = strings.Fields(`cuda-cuobjdump cuda-nvrtc-dev cuda-nvtx-dev cuda-nvml-dev cuda-profiler-api
		libcublas-dev libcufft-dev libcurand-dev libcusolver-dev libcusparse-dev libnvjitlink-dev`)
	if !environ.Windows { // there, cuda.lib comes with the runtime
		optional = append(optional, "cuda-driver-dev")
	}
	// cuda-nvcc itself would bring a gcc that nobody asked for.
	wanted = packages{"cuda-version": "=" + j.toolchain.release()}
	for _, name := range append(strings.Fields("cuda-nvcc-impl cuda-nvcc-tools cuda-cudart-dev cuda-cudart-static cuda-cccl"), optional...) {
		wanted[name] = anyVersion
	}
	return wanted, optional
}

func (c conda) fetch(j *job) (string, error) {
	env := c.confined(j)
	wanted, optional := j.packagesOf()
	j.Say("looking up its packages on %s", channel)
	for {
		steps, err := c.steps(j, wanted)
		if err != nil {
			return "", err
		}
		printed, err := j.output(env, steps.solve...)
		if err == nil {
			return steps.prefix, j.download(c, env, steps.install...)
		}
		// A mirror or a platform may lack a library, which most builds can do without.
		words := blamed(printed)
		lacking := lists.Except(optional, func(name string) bool {
			return !slices.Contains(words, name) || slices.Contains(j.leftOut, name)
		})
		if len(lacking) == 0 {
			fmt.Fprint(j.Progress, printed)
			if slices.ContainsFunc(words, func(word string) bool { _, asked := wanted[word]; return asked }) {
				return "", NotOfferedError{&toolchains.Problem{
					Cause: fmt.Sprintf("%s finds no %s for this machine on %s, or on your mirror of it", c, j.toolchain, channel),
					Cure:  nearestCure(j.toolchain),
				}}
			}
			return "", j.failure(c, errors.Unwrap(err))
		}
		for _, name := range lacking {
			delete(wanted, name)
		}
		j.leftOut = append(j.leftOut, lacking...)
	}
}

// blamed returns the words of a solver's complaint, less mamba 1's echo of all that it was asked for.
func blamed(printed string) []string {
	return regexp.MustCompile(`Looking for:.*|[\w-]+`).FindAllString(printed, -1)
}

// steps is how a tool makes a prefix.
type steps struct {
	solve, install []string
	prefix         string
}

func (c conda) steps(j *job, wanted packages) (steps, error) {
	if c.name == "pixi" {
		return c.pixiSteps(j, wanted)
	}
	prefix := filepath.Join(j.dir, "env")
	var specs []string
	for name, bound := range wanted {
		specs = append(specs, name+bound)
	}
	slices.Sort(specs)
	create := []string{c.program, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", channel, "--no-pin"}
	if c.name == "conda" {
		create = append(create, "--no-default-packages")
	}
	// With --quiet, micromamba does not say what it lacks.
	return steps{slices.Concat(create, []string{"--dry-run"}, specs), slices.Concat(create, specs), prefix}, nil
}

func (c conda) pixiSteps(j *job, wanted packages) (steps, error) {
	dependencies := packages{}
	for name, bound := range wanted {
		if release, exact := strings.CutPrefix(bound, "="); exact {
			bound = release + ".*"
		}
		dependencies[name] = cmp.Or(bound, "*")
	}
	manifest := filepath.Join(j.dir, "pixi.toml")
	text, err := toml.Marshal(map[string]any{
		"workspace":    map[string]any{"name": "nvshim", "channels": []string{channel}, "platforms": []string{platform()}},
		"dependencies": dependencies,
	})
	if err == nil {
		err = store.WriteFile(manifest, text)
	}
	if err == nil {
		err = store.WriteFile(filepath.Join(j.dir, ".pixi", "config.toml"), []byte("detached-environments = false\n"))
	}
	return steps{
		solve:   []string{c.program, "lock", "--manifest-path", manifest},
		install: []string{c.program, "install", "--manifest-path", manifest},
		prefix:  filepath.Join(j.dir, ".pixi", "envs", "default"),
	}, err
}

// confined gives the tool a home of its own, since each of them records
// environments in the user's. It still reads the user's mirrors and proxies.
func (c conda) confined(j *job) environ.Env {
	env := j.toolEnv().Without("CONDA_PREFIX", "CONDA_SUBDIR", "PIXI_FROZEN", "PIXI_LOCKED", "PIXI_ENVIRONMENT_NAME", "PIXI_PROJECT_MANIFEST")
	home := cmp.Or(env.Get("HOME"), env.Get("USERPROFILE"))
	for variable, name := range map[string]string{
		"CONDARC": ".condarc", "MAMBARC": ".mambarc", "NETRC": ".netrc", "XDG_CONFIG_HOME": ".config", "PIXI_HOME": ".pixi",
		"RATTLER_AUTH_FILE": ".rattler/credentials.json",
	} {
		if path := filepath.Join(home, name); home != "" && env.Get(variable) == "" && probe.Exists(path) {
			env = env.With(variable, path)
		}
	}
	for _, variable := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "MAMBA_ROOT_PREFIX"} {
		env = env.With(variable, j.scratch())
	}
	for _, variable := range []string{"CONDA_PKGS_DIRS", "PIXI_CACHE_DIR", "RATTLER_CACHE_DIR"} {
		env = env.With(variable, j.scratch("packages"))
	}
	// The package cache goes, so nothing may link into it.
	for _, setting := range []string{"ALWAYS_SOFTLINK", "ALLOW_SOFTLINKS", "REGISTER_ENVS", "NOTIFY_OUTDATED_CONDA"} {
		env = env.With("CONDA_"+setting, "false").Without("MAMBA_" + setting)
	}
	return env
}
