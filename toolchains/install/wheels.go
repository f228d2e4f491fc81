package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// firstWheels is the first release whose wheels hold nvcc. Earlier ones have only ptxas.
var firstWheels = toolchains.Version{Major: 13}

// wheelParts are extras of NVIDIA's cuda-toolkit package, which pins their versions.
const wheelParts = "nvcc,crt,nvvm,cudart,cccl,culibos,nvrtc,nvjitlink,nvtx,nvml,profiler,cublas,cufft,curand,cusolver,cusparse"

// pip is pip or uv.
type pip struct {
	name    string
	install []string
}

func (p pip) String() string { return p.name }

func findPip(env environ.Env) (pip, bool) {
	for _, name := range []string{"python3", "python"} {
		python, found := env.Find(name, func(path string) bool {
			command := exec.Command(path, "-B", "-m", "pip", "--version")
			// -m would take a pip.py from the working folder.
			command.Dir, command.Env = filepath.Dir(path), env
			return command.Run() == nil
		})
		if found {
			return pip{"pip", []string{python, "-m", "pip", "install", "--no-cache-dir", "--no-user", "--no-input", "--disable-pip-version-check"}}, true
		}
	}
	uv, found := env.Find("uv", environ.Any)
	return pip{"uv", []string{uv, "pip", "install", "--no-cache", "--no-python-downloads", "--link-mode", "copy"}}, found
}

func (p pip) fetch(j *job) (string, error) {
	site := filepath.Join(j.dir, "site-packages")
	requirement := fmt.Sprintf("cuda-toolkit[%s]==%s.*", wheelParts, j.toolchain.release())
	// Constraints are for the user's environments, where they may pin these very wheels.
	env := j.toolEnv().Without("PIP_CONSTRAINT", "UV_CONSTRAINT", "PIP_PREFIX", "PIP_ROOT").
		With("PIP_REQUIRE_VIRTUALENV", "false").With("PIP_ROOT_USER_ACTION", "ignore")
	if err := j.download(p, env, slices.Concat(p.install, []string{"--only-binary", ":all:", "--target", site, requirement})...); err != nil {
		return "", err
	}
	root := filepath.Join(site, "nvidia", fmt.Sprint("cu", j.toolchain.Version.Major))
	if stub := filepath.Join(root, "lib", "stubs", "libcuda.so"); !environ.Windows && !probe.Exists(stub) {
		if err := j.makeDriverStub(filepath.Join(root, "include"), stub); err != nil {
			j.leftOut = append(j.leftOut, "the driver's stub")
			j.Say("cannot make the driver's stub: %v", err)
		}
	}
	return root, j.ctx.Err()
}

// makeDriverStub lets -lcuda link on a machine with no driver. No wheel holds that library.
func (j *job) makeDriverStub(include, stub string) error {
	hosts := j.prober().Hosts()
	if len(hosts) == 0 {
		return errors.New("there is no C compiler")
	}
	cc, env := hosts[0].CC, j.toolEnv().With(probe.CallersVariable, hosts[0].CC)
	var functions []string
	for _, streams := range []string{"-U", "-D"} {
		declared, err := j.output(env, cc, "-E", "-x", "c", streams+"CUDA_API_PER_THREAD_DEFAULT_STREAM", "-I", include, filepath.Join(include, "cuda.h"))
		if err != nil {
			return err
		}
		for _, match := range regexp.MustCompile(`\bCUresult\s+(cu\w+)\s*\(`).FindAllStringSubmatch(declared, -1) {
			functions = append(functions, "int "+match[1]+"(void) { return 34; /* CUDA_ERROR_STUB_LIBRARY */ }\n")
		}
	}
	slices.Sort(functions)
	source := j.scratch("stub.c")
	if err := errors.Join(store.WriteFile(source, []byte(strings.Join(slices.Compact(functions), ""))), os.MkdirAll(filepath.Dir(stub), 0o755)); err != nil {
		return err
	}
	_, err := j.output(env, cc, "-x", "c", "-shared", "-fPIC", "-nostdlib", "-Wl,-soname,libcuda.so.1", "-o", stub, source)
	return err
}
