package probe

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains/environ"
)

// PythonOf returns the interpreter that a build command uses, if it uses one.
// A command that names none, such as make, gets the active environment's.
func PythonOf(env environ.Env, command []string) string {
	if len(command) > 0 && slices.Contains([]string{"cargo", "nvcc"}, environ.ProgramName(command[0])) {
		return ""
	}
	words := commandWords(command)
	for i, word := range words {
		name, rest := strings.TrimRight(environ.ProgramName(word), "0123456789."), words[i+1:]
		path, found := env.Find(word, environ.Any)
		switch {
		case name == "activate" && i > 0 && (words[i-1] == "." || words[i-1] == "source"):
			env = activated(env, filepath.Dir(filepath.Dir(word)))
		case !found:
		case name == "conda" || name == "mamba" || name == "micromamba":
			if len(rest) > 0 && rest[0] == "run" {
				env = activated(env, condaPrefix(env, path, rest))
			}
		case name == "python":
			return pythonOfModule(env, path, rest)
		case name == "uv":
			return pythonOfUV(env, rest)
		case name == "pip":
			return pythonOfPip(env, interpreterOf(env, path), rest)
		case name == "poetry" || name == "pdm":
			return firstOf(pythonIn(env.Get("VIRTUAL_ENV")), projectPython(), activePython(env))
		case name == "pytest" || name == "torchrun" || i == 0 && filepath.Ext(word) == ".py":
			return interpreterOf(env, path)
		}
	}
	return activePython(env)
}

// commandWords looks into the script of a command such as bash -ec '...'.
func commandWords(command []string) []string {
	script := 1 + slices.IndexFunc(command, func(word string) bool {
		return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.HasSuffix(word, "c")
	})
	if script == 0 || script == len(command) || !strings.HasSuffix(environ.ProgramName(command[0]), "sh") {
		return command
	}
	// Only the programs' names matter here, so the shell's punctuation may go.
	return environ.Words(strings.NewReplacer(";", " ", "&", " ", "|", " ", "(", " ", ")", " ").Replace(command[script]))
}

func firstOf(paths ...string) string {
	if i := slices.IndexFunc(paths, environ.IsProgram); i >= 0 {
		return paths[i]
	}
	return ""
}

// DefaultPython returns the interpreter that the user would get by its plain name.
func DefaultPython(env environ.Env) string {
	python3, _ := env.Find("python3", environ.Any)
	python, _ := env.Find("python", environ.Any)
	return firstOf(activePython(env), python3, python)
}

func activePython(env environ.Env) string {
	return firstOf(pythonIn(env.Get("VIRTUAL_ENV")), pythonIn(env.Get("CONDA_PREFIX")))
}

func pythonIn(prefix string) string {
	if prefix == "" {
		return ""
	}
	prefix, _ = filepath.Abs(prefix)
	return firstOf(filepath.Join(prefix, "bin", "python"), filepath.Join(prefix, "Scripts", "python.exe"), filepath.Join(prefix, "python.exe"))
}

// activated returns env as it is once the environment in prefix is active.
func activated(env environ.Env, prefix string) environ.Env {
	python := pythonIn(prefix)
	if python == "" {
		return env
	}
	return env.With("VIRTUAL_ENV", prefix).With("PATH", environ.JoinList(append([]string{filepath.Dir(python)}, env.List("PATH")...)))
}

// condaPrefix returns the environment that `conda run` is told to use.
func condaPrefix(env environ.Env, conda string, arguments []string) string {
	end := 1
	for end < len(arguments) && (strings.HasPrefix(arguments[end], "-") || slices.Contains([]string{"-n", "--name", "-p", "--prefix"}, arguments[end-1])) {
		end++
	}
	name := optionValue(arguments[:end], "--name", "-n")
	if name == "" {
		return optionValue(arguments[:end], "--prefix", "-p")
	}
	for _, root := range []string{env.Get("MAMBA_ROOT_PREFIX"), filepath.Dir(filepath.Dir(resolved(conda))), filepath.Join(env.Get("HOME"), ".conda")} {
		prefix := filepath.Join(root, "envs", name)
		if name == "base" {
			prefix = root
		}
		if filepath.IsAbs(prefix) && Exists(prefix, "conda-meta") {
			return prefix
		}
	}
	return ""
}

// optionValue returns the value of an option with one of the names.
func optionValue(arguments []string, names ...string) string {
	for i, word := range arguments {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(arguments):
			return arguments[i+1]
		}
	}
	return ""
}

// namedPython reads a value that names an environment, an interpreter or a version.
func namedPython(env environ.Env, value string) string {
	if value == "" {
		return ""
	}
	program, _ := env.Find(value, environ.Any)
	versioned, _ := env.Find("python"+value, environ.Any)
	return firstOf(pythonIn(value), program, versioned)
}

func pythonOfModule(env environ.Env, python string, arguments []string) string {
	switch optionValue(arguments, "-m") {
	case "pip":
		return pythonOfPip(env, python, arguments)
	case "uv": // it prefers the environment that it was started from
		return pythonOfUV(activated(env, filepath.Dir(filepath.Dir(python))), arguments)
	}
	return python
}

func pythonOfPip(env environ.Env, own string, arguments []string) string {
	return firstOf(namedPython(env, optionValue(arguments, "--python")), namedPython(env, env.Get("PIP_PYTHON")), own)
}

func pythonOfUV(env environ.Env, arguments []string) string {
	request := optionValue(arguments, "--python", "-p")
	if request == "" {
		request = env.Get("UV_PYTHON")
	}
	named := namedPython(env, request)
	system, _ := env.Find("python3", func(path string) bool { return !Exists(filepath.Dir(path), "..", "pyvenv.cfg") })
	if slices.Contains(arguments, "--system") || slices.Contains([]string{"1", "true"}, env.Get("UV_SYSTEM_PYTHON")) {
		return firstOf(named, system)
	}
	if !slices.Contains(arguments, "pip") && !slices.Contains(arguments, "--active") {
		return firstOf(pythonIn(env.Get("UV_PROJECT_ENVIRONMENT")), projectPython(), named, activePython(env), system)
	}
	// A version only says which environment will do. A path names one.
	if strings.Trim(request, "0123456789.") == "" {
		return firstOf(activePython(env), projectPython(), named, system)
	}
	return firstOf(named, activePython(env), projectPython(), system)
}

// projectPython returns the interpreter of the nearest .venv.
func projectPython() string {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if venv := filepath.Join(dir, ".venv"); trusted(venv) && pythonIn(venv) != "" {
			return pythonIn(venv)
		}
	}
	return ""
}

// interpreterOf returns the Python that runs a script such as pip.
func interpreterOf(env environ.Env, script string) string {
	var start []byte
	if file, err := os.Open(script); err == nil {
		start, _ = io.ReadAll(io.LimitReader(file, 4096))
		_ = file.Close()
	}
	if words := strings.Fields(submatch(`\A#!(.*python.*)`, string(start))); len(words) > 0 {
		if len(words) > 1 && filepath.Base(words[0]) == "env" {
			words[0], _ = env.Find(words[1], environ.Any)
		}
		if environ.IsProgram(words[0]) {
			return words[0]
		}
	}
	// Windows's launchers, pyenv's scripts and those with a long path lie beside their interpreter.
	dir := filepath.Dir(script)
	return firstOf(filepath.Join(dir, environ.Exe("python")), filepath.Join(dir, "python3"), pythonIn(filepath.Dir(dir)), activePython(env))
}
