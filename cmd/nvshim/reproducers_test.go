//go:build real

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nvshim/patches"
	"nvshim/shim/diagnose"
	"nvshim/toolchains/environ"
)

// TestReproducers proves each kind of the catalogue on real compilers.
func TestReproducers(t *testing.T) {
	nvshim := buildProgram(t, "nvshim", ".")
	catalogue, err := patches.Load("")
	if err != nil {
		t.Fatal(err)
	}
	// Sharing one cache also shows that views of many plans keep apart.
	cache := t.TempDir()
	for _, kind := range catalogue {
		for _, reproducer := range kind.Reproducers {
			t.Run(kind.ID+"/"+reproducer.Name, func(t *testing.T) {
				t.Parallel()
				r := reproduction{t, reproducer, reproducerEnv(t, nvshim, reproducer).With("XDG_CACHE_HOME", cache)}
				r.prove(kind, nvshim)
			})
		}
	}
}

func reproducerEnv(t *testing.T, nvshim string, reproducer patches.Reproducer) environ.Env {
	env, err := labVariables(nvshim, reproducer.CUDA, reproducer.Host)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range reproducer.Env {
		env = env.With(name, regexp.MustCompile(`\{[^}]+\}`).ReplaceAllStringFunc(value, func(braced string) string {
			dir, err := lab(strings.Trim(braced, "{}"))
			if err != nil {
				t.Fatal(err)
			}
			return dir
		}))
	}
	return env.With("HOME", t.TempDir())
}

type reproduction struct {
	t *testing.T
	patches.Reproducer
	env environ.Env
}

type outcome struct {
	built, works bool
	log          string
}

// attempt runs the command behind prefix in a new folder, and then the check.
func (r reproduction) attempt(prefix ...string) outcome {
	dir := r.t.TempDir()
	for name, text := range r.Files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			r.t.Fatal(err)
		}
	}
	shell := func(prefix []string, script string) (string, bool) {
		words := append(slices.Clone(prefix), "/bin/bash", "-c", script)
		command := exec.Command(words[0], words[1:]...)
		command.Dir, command.Env = dir, r.env
		log, err := command.CombinedOutput()
		return string(log), err == nil
	}
	var result outcome
	if result.log, result.built = shell(prefix, r.Command); result.built {
		var checked string
		checked, result.works = shell(nil, cmp.Or(r.Check, "true"))
		result.log += checked
	}
	return result
}

func (r reproduction) prove(kind *patches.Kind, nvshim string) {
	t := r.t
	plain, repaired := r.attempt(), r.attempt(nvshim, "run", "--")
	_, showsSymptom := patches.Evidence(kind.AllSymptoms(), strings.Split(diagnose.Clean([]byte(plain.log)), "\n"))
	switch {
	case r.Expect == "unharmed":
		if !plain.works {
			t.Errorf("the code is not valid without nvshim:\n%s", plain.log)
		}
	case plain.works:
		t.Errorf("the failure does not reproduce:\n%s", plain.log)
	case !plain.built && !showsSymptom && len(kind.AllSymptoms()) > 0:
		t.Errorf("the plain build shows none of the kind's symptoms:\n%s", plain.log)
	}
	var said strings.Builder
	for line := range strings.Lines(repaired.log) {
		if strings.HasPrefix(line, "nvshim: ") {
			said.WriteString(line)
		}
	}
	switch {
	case r.Expect == "explains" && (repaired.built || said.Len() == 0):
		t.Errorf("the build must fail, and nvshim say why:\n%s", repaired.log)
	case r.Expect != "explains" && !repaired.works:
		t.Errorf("it does not work through nvshim:\n%s", repaired.log)
	case !strings.Contains(said.String(), r.Says):
		t.Errorf("nvshim does not say %q:\n%s", r.Says, repaired.log)
	}
}
