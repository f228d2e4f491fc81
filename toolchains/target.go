package toolchains

// GPU is one installed GPU.
type GPU struct {
	Name string `json:"name"`
	Arch Arch   `json:"architecture"`
}

// Target is where the build's output must run.
type Target struct {
	GPUs   []Arch  `json:"gpus"`            // oldest first; empty when none is known
	Driver Version `json:"driver,omitzero"` // the newest CUDA release that the driver supports
}

// AcceptsPTXFrom reports whether the driver compiles the PTX of release cuda.
// An unknown driver is taken to.
func (t Target) AcceptsPTXFrom(cuda Version) bool {
	return t.Driver.IsZero() || !PTXVersion(t.Driver).Less(PTXVersion(cuda))
}

// RunsRelease reports whether the driver loads programs built with release cuda.
func (t Target) RunsRelease(cuda Version) bool {
	return t.Driver.IsZero() || t.Driver.Major >= cuda.Major
}
