package setup

import (
	"path/filepath"
	"slices"

	"nvshim/shim/view"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// ForStandIn returns the set-up for a compiler call. own is the view that the
// stand-in lies in, if it does.
func ForStandIn(s store.Store, env environ.Env, own view.Dir) (*Setup, error) {
	if own != "" && env.Get(checkedVariable) == checkedMark(own, env) {
		stored, err := load(own)
		if err != nil {
			return nil, err
		}
		return &stored.Setup, nil
	}
	env = Anchor(env)
	key := append([]string{"setup", string(own)}, env.Only(planOptions...)...)
	var request Request
	if own == "" {
		request = NewRequest(Undo(env), nil)
		key = slices.Concat(key, request.Env, []string{request.Python})
	}
	return store.Remember(s, key, func(seen *store.Stamps) (_ *Setup, err error) {
		if own != "" {
			if request, err = requestOf(own, env); err != nil {
				return nil, err
			}
		}
		r, err := Resolve(s, request)
		if err != nil {
			return nil, err
		}
		*seen = r.Survey.prober.Seen
		seen.Watch(r.View.Record(), r.View.Tool("nvcc"), filepath.Join(r.View.Include(), "cuda_runtime.h"))
		seen.Watch(r.Toolkit.Includes...)
		return &r.Setup, nil
	})
}

// requestOf asks again for what a view was made for, apart from the options that env sets.
func requestOf(own view.Dir, env environ.Env) (Request, error) {
	stored, err := load(own)
	if err != nil {
		return Request{}, err
	}
	request := stored.Request
	if environ.IsProgram(stored.Toolkit.NVCC) {
		request.Env = request.Env.With(CUDAOption, stored.Toolkit.NVCC)
	}
	for _, name := range planOptions {
		if value := env.Get(name); value != "" && value != stored.Request.Env.Get(name) {
			request.Env = request.Env.With(name, value)
		}
	}
	return request, nil
}
