package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// job is one install in progress.
type job struct {
	Installer
	ctx       context.Context
	toolchain Toolchain
	dir       string
	leftOut   []string
}

// scratch returns a path for downloads and other files that the finished install does without.
// Each process has its own, because a killed tool's helpers may still be unpacking into the last one.
func (j *job) scratch(names ...string) string {
	return filepath.Join(append([]string{j.dir, "scratch", strconv.Itoa(os.Getpid())}, names...)...)
}

func (j *job) removeScratch() error { return robustio.RemoveAll(filepath.Dir(j.scratch())) }

// toolEnv keeps a package tool's caches and temporary files in the job's folder.
func (j *job) toolEnv() environ.Env {
	env := j.Env.With("XDG_CACHE_HOME", j.scratch("cache")).With("PYTHONDONTWRITEBYTECODE", "1")
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		env = env.With(name, j.scratch("tmp"))
	}
	return env
}

// command runs in the job's folder, where no project's configuration applies.
func (j *job) command(env environ.Env, words ...string) *exec.Cmd {
	command := exec.CommandContext(j.ctx, words[0], words[1:]...)
	command.Dir, command.Env, command.WaitDelay = j.dir, env, time.Second
	runtime.LockOSThread() // the tie is to the thread that starts the command
	tieToParent(command)
	return command
}

// output runs a program, and puts what it printed into the error if it fails.
func (j *job) output(env environ.Env, words ...string) (string, error) {
	printed, err := j.command(env, words...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", environ.ProgramName(words[0]), err, strings.TrimSpace(string(printed)))
	}
	return string(printed), err
}

// download runs a package tool in full view.
func (j *job) download(tool source, env environ.Env, words ...string) error {
	command := j.command(env, words...)
	command.Stdout, command.Stderr = j.Progress, j.Progress
	if err := command.Run(); err != nil {
		return j.failure(tool, err)
	}
	return nil
}

func (j *job) failure(tool source, err error) error {
	return &toolchains.Problem{
		Cause: fmt.Sprintf("%s could not install %s: %v", tool, j.toolchain, err),
		Cure:  "Its message is above. Check the network, the free space and that the release exists; then try again.",
	}
}
