//go:build unix

package probe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nvshim/toolchains/environ"
)

// plant makes a folder of runnable files, and returns its real path. $ROOT in a file stands for it.
func plant(t *testing.T, files map[string]string) string {
	t.Helper()
	root := resolved(t.TempDir())
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "$ROOT", root)), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestPythonOf(t *testing.T) {
	files := map[string]string{
		"usr/bin/pip":        "#!$ROOT/usr/bin/python3\n",
		"usr/bin/pip3.12":    "#!/usr/bin/env python3.12\r\n",
		"usr/bin/torchrun":   "#!$ROOT/other/bin/python -u\n",
		"long path/bin/pip":  "#!/bin/sh\n'''exec' \"$ROOT/long path/bin/python\"\n",
		"project/sub/run.py": "#!/usr/bin/env python3\n",
	}
	for _, name := range []string{
		"usr/bin/python3", "usr/bin/python3.12", "usr/bin/uv", "usr/bin/poetry", "venv/bin/python", "venv/bin/python3", "venv/bin/pip",
		"venv/pyvenv.cfg", "other/bin/python", "other/bin/pip", "long path/bin/python", "project/.venv/bin/python", "conda/bin/conda",
		"conda/bin/python", "conda/conda-meta/history", "conda/envs/ml/bin/python", "conda/envs/ml/bin/pip", "conda/envs/ml/conda-meta/history",
	} {
		files[name] = ""
	}
	root := plant(t, files)
	t.Chdir(filepath.Join(root, "project", "sub"))
	const venv, conda = "VIRTUAL_ENV=$ROOT/venv PATH=$ROOT/venv/bin:$ROOT/usr/bin", "CONDA_PREFIX=$ROOT/conda PATH=$ROOT/conda/bin"
	tests := []struct{ variables, command, want string }{
		{"", "pip install .", "usr/bin/python3"},
		{"", "pip3.12 install .", "usr/bin/python3.12"},
		{"", "'$ROOT/long path/bin/pip' install .", "long path/bin/python"},
		{venv, "pip install .", "venv/bin/python"},
		{venv, "$ROOT/usr/bin/pip install .", "usr/bin/python3"},
		{"", "pip --python ../../other install .", "other/bin/python"},
		{"PIP_PYTHON=$ROOT/other/bin/python", "pip install .", "other/bin/python"},
		{"", "python3 -m pip --python=$ROOT/other install .", "other/bin/python"},
		{"", "python3.12 -m pip install .", "usr/bin/python3.12"},
		{"", "python3 app.py --python $ROOT/other", "usr/bin/python3"},
		{venv, "python setup.py develop", "venv/bin/python"},
		{venv, "./run.py", "venv/bin/python3"},
		{"", "torchrun -p python3 train.py", "other/bin/python"},
		{"", "env MAX_JOBS=1 nice pip install .", "usr/bin/python3"},

		{"", "uv pip install .", "project/.venv/bin/python"},
		{venv, "uv pip install .", "venv/bin/python"},
		{venv, "uv pip install -p ../../other .", "other/bin/python"},
		{venv, "uv pip install --python 3.12 .", "venv/bin/python"},
		{venv, "uv pip install --system .", "usr/bin/python3"},
		{venv + " UV_SYSTEM_PYTHON=1 UV_PYTHON=3.12", "uv pip install .", "usr/bin/python3.12"},
		{venv, "uv sync", "project/.venv/bin/python"},
		{venv, "uv sync --active", "venv/bin/python"},
		{"UV_PROJECT_ENVIRONMENT=$ROOT/other", "uv run python app.py", "other/bin/python"},
		{"", "$ROOT/other/bin/python -m uv pip install .", "other/bin/python"},
		{"", "poetry run pip install .", "project/.venv/bin/python"},

		{"", "bash -ec 'cd ..;pip install .'", "usr/bin/python3"},
		{venv, "sh -c '. ../../other/bin/activate && pip install .'", "other/bin/python"},
		{"", "bash -c 'source ../../venv/bin/activate; make'", "venv/bin/python"},
		{conda, "conda run -n ml pip install .", "conda/envs/ml/bin/python"},
		{conda, "conda run --no-capture-output --prefix $ROOT/other make -n all", "other/bin/python"},

		{venv, "make", "venv/bin/python"},
		{conda, "cmake --build build", "conda/bin/python"},
		{venv + " CONDA_PREFIX=$ROOT/conda", "", "venv/bin/python"},
		{venv, "cargo build", ""},
		{"", "make", ""},
		{"", "sh -c", ""},
		{"", "sh -c \"echo 'unclosed\"", ""},
	}
	for _, test := range tests {
		env := environ.Env{"PATH=" + root + "/usr/bin"}
		for _, entry := range strings.Fields(test.variables) {
			name, value, _ := strings.Cut(entry, "=")
			env = env.With(name, strings.ReplaceAll(value, "$ROOT", root))
		}
		got := PythonOf(env, environ.Words(strings.ReplaceAll(test.command, "$ROOT", root)))
		if got = strings.TrimPrefix(got, root+"/"); got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.variables, test.command, got, test.want)
		}
	}
}
