package shim

import (
	"os"
	"strconv"

	"nvshim/shim/args"
	"nvshim/shim/caching"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// findCache chooses the cache to compile through, and notices one that the build has put in front.
func (c *Compile) findCache() (err error) {
	if c.cache, err = caching.Find(c.machine.env); c.cache.Name == "" {
		return err
	}
	c.frontCache = caching.InFront()
	// ccache sets this for its compiler, and still does when it has stepped aside.
	const disable = "CCACHE_DISABLE"
	if c.machine.env.Get(disable) != "" && os.Remove(c.steppedAside(os.Getpid())) == nil {
		c.machine.env = c.machine.env.Without(disable)
	}
	return nil
}

// declinesFrontCache reports whether to fail the -E call by which a ccache in
// front hashes a CUDA source. That call shows only one of nvcc's passes, so its
// hits can be stale. ccache then turns into the compiler, which caches behind nvshim.
func (c *Compile) declinesFrontCache() bool {
	return !environ.Windows && c.isNVCC() && c.frontCache == caching.Ccache && c.dialect.Phase(c.line) == args.Preprocess &&
		len(c.line.CUDASources()) > 0 && store.WriteFile(c.steppedAside(os.Getppid()), nil) == nil
}

// steppedAside is the file that says that process pid was a ccache which nvshim declined.
func (c *Compile) steppedAside(pid int) string {
	return c.machine.store.Path("declined", strconv.Itoa(pid))
}
