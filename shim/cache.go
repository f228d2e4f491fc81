package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"nvshim/shim/args"
	"nvshim/shim/caching"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// findCache chooses the cache to compile through, and notices one that the build has put in front.
func (c *Compile) findCache() (err error) {
	if c.cache, err = caching.Find(c.machine.env); c.cache.Name == "" {
		return err
	}
	c.frontCache = caching.InFront()
	c.staleCache = c.isNVCC() && c.cache.IsStaleForNVCC(c.machine.prober())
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

// runCached runs an attempt, through the cache if that can hold it. extra leaves the output as it is.
func (c *Compile) runCached(a *attempt, extra args.Line) (err error) {
	command := c.command(a.Line.With(extra...))
	if a.reach != nil {
		wrapped := caching.Call{
			Tool: c.cache, Plan: a.Plan, Build: &c.setup.Build, Output: a.Outputs()[0], Reach: *a.reach, Compiler: command,
		}.Wrap(extra)
		defer wrapped.Release()
		a.aliases = wrapped.Aliases
		// sccache runs nvcc's steps itself, and may misread them. Only the compiler's own failure counts.
		if a.Result, err = launch.Capture(wrapped.Command); err != nil || a.OK() || a.Interrupted || c.cache.Name != caching.Sccache {
			return err
		}
	}
	a.Result, err = launch.Capture(command)
	return err
}

// chooseCaching decides whether an attempt goes through the cache, and says so.
func (c *Compile) chooseCaching(a *attempt) []toolchains.Change {
	if c.staleCache && c.cache.Caches(a.Plan) {
		return []toolchains.Change{{ID: caching.ID, Text: fmt.Sprintf(
			"not compiling CUDA through %s, which serves stale output before release %s", c.cache.Path, caching.SoundSccache)}}
	}
	if !c.suitsCache(a.Plan) {
		return nil
	}
	reach := caching.ReachOf(a.Plan, &c.setup.Build, c.machine.prober(), c.machine.env)
	if reach.Embeds {
		return nil
	}
	a.reach = &reach
	return []toolchains.Change{{ID: caching.ID, Text: "compiling through " + c.cache.Name}}
}

func (c *Compile) suitsCache(plan rules.Plan) bool {
	// A cache is given the whole line, with no options file.
	if c.frontCache != "" || !c.cache.Caches(plan) || !launch.Fits(c.program, plan.Line.Inlined().Words()) {
		return false
	}
	// nvcc's own handling of a missing folder, or of two places for the output, must show.
	output := plan.Outputs()[0]
	info, err := os.Stat(output)
	twoPlaces := plan.Line.Has("-o") && plan.Line.Has("-odir")
	return !twoPlaces && c.machine.Exists(filepath.Dir(output)) && (err != nil || info.Mode().IsRegular())
}
