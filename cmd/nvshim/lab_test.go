//go:build real

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"nvshim/toolchains/environ"
)

// lab returns a real toolchain's folder, installing it if it is missing.
func lab(name string) (string, error) {
	var complaints strings.Builder
	command := exec.Command("bash", "../../testdata/lab", name)
	command.Stderr = &complaints
	dir, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot install %s: %w\n%s", name, err, complaints.String())
	}
	return strings.TrimSpace(string(dir)), nil
}

// labVariables returns the variables of a machine with that toolkit and default
// gcc. Either may be "none". Debian's gcc 11 and 12 are there too.
func labVariables(nvshim, cuda, host string) (environ.Env, error) {
	env := environ.Env{"LC_ALL=C", "NVSHIM_GPUS=none", "NVSHIM_CACHE=off", "CUDA_HOME="}
	path := []string{filepath.Dir(nvshim)}
	for _, name := range []string{"cuda-" + cuda, host, "tools", "gcc-11"} {
		if strings.HasSuffix(name, "none") {
			continue
		}
		dir, err := lab(name)
		switch {
		case err != nil:
			return nil, err
		case strings.HasPrefix(name, "cuda-"):
			env, path = env.With("CUDA_HOME", dir), append(path, dir+"/bin")
		case name == host || name == "tools":
			path = append(path, dir)
		}
	}
	// A launcher such as pyenv's does not work once HOME has moved.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	return env.With("PYTHON", string(python)).With("PATH", environ.JoinList(append(path, "/usr/bin", "/bin"))), err
}

// TestRealScripts runs whole builds on real toolchains. Its script commands are:
//
//	use CUDA HOST       make these the machine's toolkit and gcc, as in: use 12.4 gcc-15
//	lab VARIABLE NAME   set a variable to a folder of testdata/lab
//	registries          let pip, cargo and conda reach their registries as they do outside the test
func TestRealScripts(t *testing.T) {
	nvshim := buildProgram(t, "nvshim", ".")
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/real",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			testdata, err := filepath.Abs("../../testdata")
			env.Setenv("TESTDATA", testdata)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("PATH", filepath.Dir(nvshim)+":/usr/bin:/bin")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":      exits,
			"capture":    capture,
			"registries": func(ts *testscript.TestScript, _ bool, _ []string) { setAll(ts, registryVariables()) },
			"use": func(ts *testscript.TestScript, _ bool, arguments []string) {
				env, err := labVariables(nvshim, arguments[0], arguments[1])
				ts.Check(err)
				setAll(ts, env)
			},
			"lab": func(ts *testscript.TestScript, _ bool, arguments []string) {
				dir, err := lab(arguments[1])
				ts.Check(err)
				ts.Setenv(arguments[0], dir)
			},
		},
	})
}

func setAll(ts *testscript.TestScript, env environ.Env) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
}

// registryVariables also sets $CARGO, $MICROMAMBA and $GO to those programs.
func registryVariables() environ.Env {
	home, _ := os.UserHomeDir()
	env := environ.Env{
		"CARGO_HOME=" + home + "/.cargo", "RUSTUP_HOME=" + home + "/.rustup", "XDG_CONFIG_HOME=" + home + "/.config",
		"PIP_CACHE_DIR=" + home + "/.cache/pip",
	}
	for _, entry := range os.Environ() {
		for prefix := range strings.FieldsSeq("PIP_ UV_ CARGO_ RUSTUP_ CONDA_SSL MAMBA_ SSL_ REQUESTS_ CURL_ GOFLAGS GOPROXY HTTP NO_PROXY") {
			if strings.HasPrefix(strings.ToUpper(entry), prefix) {
				env = append(env, entry)
			}
		}
	}
	for _, program := range []string{"cargo", "micromamba", "go"} {
		path, _ := exec.LookPath(program)
		env = env.With(strings.ToUpper(program), path)
	}
	return env
}
