package setup

import (
	"encoding/json"
	"slices"
	"strings"

	"nvshim/shim/view"
	"nvshim/toolchains/environ"
)

// listVariables get entries of the view put in front.
var listVariables = []string{"PATH", "CMAKE_PREFIX_PATH", "CMAKE_LIBRARY_PATH", "CCACHE_EXTRAFILES", "INCLUDE", "LIB"}

// Undo returns env as it was before any set-up, apart from what the user has changed since.
func Undo(env environ.Env) environ.Env {
	var history map[string][2]string
	_ = json.Unmarshal([]byte(env.Get(undoVariable)), &history)
	for name, values := range history {
		if env.Get(name) == values[1] {
			env = env.With(name, values[0])
		}
	}
	for _, name := range listVariables {
		env = WithoutViews(env, name)
	}
	return env.Without(undoVariable, checkedVariable, ViewVariable)
}

// WithoutViews takes every view's folders out of a list such as PATH.
func WithoutViews(env environ.Env, name string) environ.Env {
	if !strings.Contains(env.Get(name), view.ParentName) {
		return env
	}
	return env.With(name, environ.JoinList(slices.DeleteFunc(env.List(name), func(entry string) bool {
		_, inView := view.Containing(entry)
		return inView
	})))
}
