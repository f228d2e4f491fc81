package toolchains

// Python is a Python environment, as far as a CUDA build cares.
type Python struct {
	Executable   string   `json:"executable"`
	SitePackages []string `json:"site_packages"`
	Torch        string   `json:"torch,omitempty"`
	TorchCUDA    Version  `json:"torch_cuda,omitzero"`
	NVRTC        Version  `json:"nvrtc,omitzero"` // the release of its NVRTC wheel
}
