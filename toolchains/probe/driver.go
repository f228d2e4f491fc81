package probe

import (
	"strconv"
	"strings"
)

// driverPairs pairs the names of C++ drivers with those of their C drivers.
var driverPairs = [][2]string{{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "cc"}}

// Driver is a gcc-like compiler's name, taken apart: x86_64-linux-gnu- g++ -12.
type Driver struct {
	prefix, suffix string
	pair           [2]string
	IsCXX          bool
}

// ParseDriver recognises the name of a gcc-like compiler.
func ParseDriver(name string) (Driver, bool) {
	stem := strings.TrimSuffix(strings.TrimRight(name, "0123456789."), "-")
	for _, pair := range driverPairs {
		for i, tool := range pair {
			if prefix, ok := strings.CutSuffix(stem, tool); ok && (prefix == "" || strings.HasSuffix(prefix, "-")) {
				return Driver{prefix, name[len(stem):], pair, i == 0}, true
			}
		}
	}
	return Driver{}, false
}

// partners lists the names under which the other language's driver may stand.
func (d Driver) partners(major int) []string {
	tool := d.prefix + d.pair[0]
	if d.IsCXX {
		tool = d.prefix + d.pair[1]
	}
	return []string{tool + d.suffix, tool + "-" + strconv.Itoa(major)}
}

// isNative tells this system's compilers from cross compilers, by name.
func (d Driver) isNative() bool {
	return d.prefix == "" || strings.HasPrefix(d.prefix, MachineName()+"-") && strings.HasSuffix(d.prefix, "-linux-gnu-")
}
