package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// glibc returns the system's release. A sysroot that is newer links programs that cannot start.
func (j *job) glibc() string {
	for _, getconf := range []string{"/usr/bin/getconf", "getconf"} {
		printed, _ := j.output(j.Env, getconf, "GNU_LIBC_VERSION")
		if version, err := toolchains.ParseVersion(strings.TrimSpace(strings.TrimPrefix(printed, "glibc"))); err == nil {
			return version.Release().String()
		}
	}
	return "2.17" // the oldest that conda-forge's programs run on
}

// adoptGCC makes conda's gcc, which is built as a cross compiler, act as the
// system's own. It returns a root whose bin holds the drivers.
func (j *job) adoptGCC(prefix string) (string, error) {
	if err := j.narrowRunPath(prefix); err != nil {
		return "", err
	}
	// With the system's C library, the system's other headers and libraries work too.
	system := []string{"--sysroot=/"}
	if multiarch := probe.MachineName() + "-linux-gnu"; probe.Exists("/usr/include", multiarch) {
		system = append(system, "-B/usr/lib/"+multiarch, "-idirafter", "/usr/include/"+multiarch)
	}
	if j.tryDrivers(prefix, system) == nil {
		return j.dir, nil
	}
	if err := j.tryDrivers(prefix, nil); err != nil {
		return "", err
	}
	j.Say("the system's C library cannot be built against, so this gcc uses its own and does not search /usr/include")
	return j.dir, nil
}

// narrowRunPath makes programs find gcc's run-time libraries, which may be newer
// than the system's, and not the zlib and zstd that lie beside them.
func (j *job) narrowRunPath(prefix string) error {
	from, to := filepath.Join(prefix, "lib"), filepath.Join(j.dir, "lib")
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, os.Mkdir(to, 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.Contains(name, ".so.") && !strings.HasPrefix(name, "libz") {
			if err := os.Symlink(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
				return err
			}
		}
	}
	// conda writes its path into the specs as it is, which breaks at a space.
	escaped := strings.NewReplacer(" ", `\ `, "\t", "\\\t", "%", "%%", "|", `\|`, "{", `\{`, "}", `\}`).Replace(to)
	found, _ := fs.Glob(os.DirFS(from), "gcc/*/*/specs")
	for _, name := range found {
		path := filepath.Join(from, name)
		specs, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		specs = []byte(strings.ReplaceAll(string(specs), "-rpath "+from, "-rpath "+escaped))
		// The file may be a hard link into a package cache.
		if err := errors.Join(os.Remove(path), os.WriteFile(path, specs, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

const trialProgram = `#include <iostream>
#include <stdexcept>
#include <thread>
int main() {
  std::thread([] { try { throw std::runtime_error("ok"); } catch (const std::exception& e) { std::cout << e.what(); } }).join();
}
`

// tryDrivers writes drivers that pass flags, and proves that what they link starts.
func (j *job) tryDrivers(prefix string, flags []string) error {
	bin := filepath.Join(j.dir, "bin")
	if err := errors.Join(os.MkdirAll(bin, 0o755), os.MkdirAll(j.scratch("tmp"), 0o755)); err != nil {
		return err
	}
	defer func() { _ = j.removeScratch() }()
	driver := func(name string) string {
		return filepath.Join(prefix, "bin", probe.MachineName()+"-conda-linux-gnu-"+name)
	}
	for _, name := range []string{"gcc", "g++"} {
		script := "#!/bin/sh\nexec " + environ.Join(append([]string{driver(name)}, flags...)) + ` "$@"` + "\n"
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o755); err != nil {
			return err
		}
	}
	source, program := j.scratch("trial.cpp"), j.scratch("trial")
	if err := os.WriteFile(source, []byte(trialProgram), 0o644); err != nil {
		return err
	}
	env := j.toolEnv().Only("PATH", "TMPDIR")
	if _, err := j.output(env, filepath.Join(bin, "g++"), "-pthread", source, "-o", program); err != nil {
		return err
	}
	_, err := j.output(env, program)
	return err
}
