package inspect

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains/lists"
)

const maxSimilar = 5

// PlainName returns a kernel's name with its namespaces, less template arguments
// and parameters. A kernel is never a member or an operator, so those names are
// the run of length-prefixed words at the start of the mangled name. A demangler
// would also have to know the rest, where nvcc has extensions of its own.
func PlainName(symbol string) string {
	rest := symbol
	// With -rdc, nvcc prefixes a static kernel with its file's identity.
	if at := strings.Index(rest, "__Z"); at >= 0 && strings.HasPrefix(rest, "__nv_static_") {
		rest = rest[at+1:]
	}
	rest, mangled := strings.CutPrefix(rest, "_Z")
	rest, nested := strings.CutPrefix(rest, "N")
	var words []string
	for mangled && (nested || words == nil) {
		rest = strings.TrimPrefix(rest, "L")
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		length, err := strconv.Atoi(rest[:digits])
		if rest = rest[digits:]; err != nil || length == 0 || length > len(rest) {
			break
		}
		words, rest = append(words, rest[:length]), rest[length:]
	}
	// Unnamed namespaces get made-up names, which nobody types.
	words = slices.DeleteFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "_GLOBAL__N_") || strings.HasPrefix(word, "_INTERNAL_")
	})
	if len(words) == 0 {
		return symbol
	}
	return strings.Join(words, "::")
}

// match returns the kernels that bear the name being sought: mangled, plain, or
// plain with fewer namespaces. It notes near misses in Similar.
func (r *reader) match(kernels []string) []string {
	wanted := strings.ReplaceAll(r.Kernel, "(anonymous namespace)::", "")
	if end := strings.IndexAny(wanted, "<("); end >= 0 {
		wanted = wanted[:end]
	}
	wanted = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(wanted), "void "), "::")
	lower := strings.ToLower(wanted)
	return lists.Where(kernels, func(kernel string) bool {
		plain := PlainName(kernel)
		if kernel == r.Kernel || strings.HasSuffix("::"+plain, "::"+wanted) {
			return true
		}
		if len(r.Similar) < maxSimilar && strings.Contains(strings.ToLower(plain), lower) && !slices.Contains(r.Similar, plain) {
			r.Similar = append(r.Similar, plain)
		}
		return false
	})
}

// exampleOf prefers the project's own kernel to one that CUB's headers add everywhere.
func exampleOf(kernels []string) string {
	own := slices.IndexFunc(kernels, func(kernel string) bool { return !strings.HasPrefix(kernel, "_ZN3cub") })
	return kernels[max(own, 0)]
}

// Kernel is a kernel that was sought and found.
type Kernel struct {
	Name  string   `json:"name"`
	Plain string   `json:"plain_name"`
	Code  []string `json:"code"` // the images that have it, such as sm_80 and compute_80
}

// Kernels lists the kernels in files that match the name that was sought.
func Kernels(files []File) []Kernel {
	images := map[string][]Image{}
	for _, file := range files {
		for _, module := range file.Modules {
			for _, image := range module.Images {
				for _, name := range image.Kernels {
					images[name] = append(images[name], image)
				}
			}
		}
	}
	var kernels []Kernel
	for _, name := range slices.Sorted(maps.Keys(images)) {
		kernels = append(kernels, Kernel{name, PlainName(name), Spell(images[name])})
	}
	return kernels
}

// Spell names images, in order and without repeats.
func Spell(images []Image) []string {
	names := []string{}
	for _, image := range distinct(images) {
		names = append(names, image.String())
	}
	return names
}
