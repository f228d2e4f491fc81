package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"nvshim/toolchains/environ"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"nvshim": main})
}

// TestScripts runs the goldens. They see fake compilers, and nothing of the real machine.
func TestScripts(t *testing.T) {
	fakes := fakes{buildProgram(t, "fake", "./internal/fake")}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script",
		RequireExplicitExec: true,
		Setup:               isolate,
		Cmds: fakes.withWindows(map[string]func(*testscript.TestScript, bool, []string){
			"toolkit": fakes.toolkit,
			"gcc":     fakes.gcc,
			"gpus":    fakes.gpus,
			"fake":    fakes.any,
			"exits":   exits,
			"capture": capture,
		}),
	})
}

// buildProgram builds a package, unless TEST_PROGRAMS names a folder that holds
// the result, as it must where there is no Go.
func buildProgram(t testing.TB, name, pkg string) string {
	t.Helper()
	if dir := os.Getenv("TEST_PROGRAMS"); dir != "" {
		return filepath.Join(dir, environ.Exe(name))
	}
	program := filepath.Join(t.TempDir(), environ.Exe(name))
	build := exec.Command("go", "build", "-trimpath", "-tags", "urfave_cli_no_docs", "-ldflags", "-s -w", "-o", program, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, output)
	}
	return program
}

// isolate leaves on PATH only nvshim and $WORK/bin, which holds a shell and a few of its tools.
func isolate(env *testscript.Env) error {
	bin := filepath.Join(env.WorkDir, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	for _, tool := range []string{"sh", "env", "sleep", "cat", "ls", "find"} {
		if path, err := exec.LookPath(tool); err == nil && !environ.Windows {
			if err := os.Symlink(path, filepath.Join(bin, tool)); err != nil {
				return err
			}
		}
	}
	own := filepath.SplitList(env.Getenv("PATH"))[0]
	env.Setenv("NVSHIM", filepath.Join(own, environ.Exe("nvshim")))
	path := []string{own, bin}
	if environ.Windows {
		path = append(path, filepath.Join(os.Getenv("SystemRoot"), "System32"))
	}
	env.Setenv("PATH", environ.JoinList(path))
	env.Setenv("NVSHIM_SYSTEM_ROOT", filepath.Join(env.WorkDir, "system"))
	for _, name := range []string{"HOME", "USERPROFILE"} {
		env.Setenv(name, filepath.Join(env.WorkDir, "home"))
	}
	for _, name := range []string{"XDG_CACHE_HOME", "LOCALAPPDATA"} {
		env.Setenv(name, filepath.Join(env.WorkDir, "cache"))
	}
	return nil
}

// exits STATUS COMMAND... is exec for a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, arguments []string) {
	want, err := strconv.Atoi(arguments[0])
	ts.Check(err)
	err = ts.Exec(arguments[1], arguments[2:]...)
	if got := fmt.Sprint(err); want == 0 && err != nil || want != 0 && got != fmt.Sprint("exit status ", want) {
		ts.Fatalf("want exit status %d, got %s", want, got)
	}
}

// capture VARIABLE sets a variable to the last command's output.
func capture(ts *testscript.TestScript, _ bool, arguments []string) {
	ts.Setenv(arguments[0], strings.TrimSpace(ts.ReadFile("stdout")))
}
