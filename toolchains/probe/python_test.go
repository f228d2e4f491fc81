//go:build unix

package probe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// chattyPython prints around its answer, as a sitecustomize.py may.
const chattyPython = "#!/bin/sh\necho '[note]'\necho \"[\\\"$PYTHONPATH\\\", \\\"$ROOT/site\\\"]\"\n"

func TestPythonReadsTorchsVersionFile(t *testing.T) {
	tests := []struct {
		name, text, torch string
		cuda              toolchains.Version
	}{
		{"annotated", "__all__ = ['cuda']\n__version__ = '2.6.0+cu124'\ncuda: Optional[str] = '12.4'\n", "2.6.0+cu124", toolchains.V(12, 4)},
		{"old, on Windows", "__version__ = '1.13.1'\r\ncuda = \"11.7\"\r\n", "1.13.1", toolchains.V(11, 7)},
		{"ROCm", "__version__ = '2.4.0'\ncuda: Optional[str] = None\nhip: Optional[str] = '6.1'\n", "2.4.0", toolchains.Version{}},
		{"empty", "", "", toolchains.Version{}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			root := plant(t, map[string]string{
				"python": chattyPython, "first/torch/version.py": test.text, "site/torch/version.py": "__version__ = '9'\ncuda = '13.0'\n",
				"site/nvidia_cuda_nvrtc_cu12-12.6.85.dist-info/RECORD": "",
			})
			p := Prober{Store: store.Store(t.TempDir()), Env: environ.Env{"PYTHONPATH=" + root + "/first"}}
			got, err := p.Python(root + "/python")
			if err != nil || got.Torch != test.torch || got.TorchCUDA != test.cuda || got.NVRTC != toolchains.V(12, 6) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestPythonIgnoresAnIsolatedBuildAroundIt(t *testing.T) {
	root := plant(t, map[string]string{"python": chattyPython, "overlay/torch/version.py": "cuda = '13.0'", "site/torch/version.py": "cuda = '12.4'"})
	t.Setenv("PYTHONPATH", root+"/overlay")
	p := Prober{Store: store.Store(t.TempDir())}
	if got, err := p.Python(root + "/python"); err != nil || got.TorchCUDA != toolchains.V(12, 4) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPythonNoticesAFolderThatAppears(t *testing.T) {
	root := plant(t, map[string]string{"python": chattyPython, "spare/torch/version.py": "cuda = '12.4'"})
	p := Prober{Store: store.Store(t.TempDir())}
	if got, err := p.Python(root + "/python"); err != nil || !got.TorchCUDA.IsZero() {
		t.Fatalf("got %+v, %v", got, err)
	}
	if err := os.Rename(filepath.Join(root, "spare"), filepath.Join(root, "site")); err != nil {
		t.Fatal(err)
	}
	if got, err := p.Python(root + "/python"); err != nil || got.TorchCUDA != toolchains.V(12, 4) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBrokenPythonIsNamed(t *testing.T) {
	root := plant(t, map[string]string{"fails": "#!/bin/sh\necho no encodings; exit 1\n", "babbles": "#!/bin/sh\necho hello\n"})
	for _, name := range []string{"fails", "babbles", "absent"} {
		p := Prober{Store: store.Store(t.TempDir())}
		if _, err := p.Python(filepath.Join(root, name)); err == nil || !strings.Contains(err.Error(), name+" for its packages") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
