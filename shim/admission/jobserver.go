package admission

import (
	"strings"

	"nvshim/toolchains/environ"
)

// takeTokens returns how many of the wanted extra threads the build's jobserver
// allows. With no jobserver, all are.
func takeTokens(env environ.Env, wanted int) (allowed int, giveBack func()) {
	if wanted <= 0 {
		return 0, func() {}
	}
	for _, variable := range []string{"CARGO_MAKEFLAGS", "MAKEFLAGS"} {
		address, serial := "", false
		for word := range strings.FieldsSeq(env.Get(variable)) {
			if name, value, _ := strings.Cut(word, "="); name == "--jobserver-auth" || name == "--jobserver-fds" {
				address = value
			}
			serial = serial || word == "-j1"
		}
		if address != "" {
			return borrow(address, wanted)
		}
		if serial {
			return 0, func() {}
		}
	}
	return wanted, func() {}
}
