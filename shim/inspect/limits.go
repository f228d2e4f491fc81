package inspect

import (
	"fmt"
)

// The limits past which input is refused.
const (
	MaxDepth     = 4         // archives inside one another
	MaxFiles     = 1_000_000 // in folders and archives, all told
	MaxImages    = 1_000_000 // all told
	MaxImageSize = 1 << 30   // one cubin or PTX text, unpacked
	MaxUnpacked  = 32 << 30  // bytes that one run unpacks
	// MaxRatio bounds how far a zip member larger than inMemory may expand.
	MaxRatio = 200
)

// limitError is input past a limit. Any other error of a parser means damage.
type limitError string

func (e limitError) Error() string { return string(e) }

func (r *reader) countFiles(n int) error {
	if r.files += int64(n); r.files > MaxFiles {
		return limitError(fmt.Sprintf("more than %d files", MaxFiles))
	}
	return nil
}

func (r *reader) countImage() error {
	if r.images++; r.images > MaxImages {
		return limitError(fmt.Sprintf("more than %d images", MaxImages))
	}
	return nil
}

func (r *reader) countUnpacked(size uint64) error {
	if size > uint64(MaxUnpacked-r.unpacked) {
		return limitError(fmt.Sprintf("it unpacks to more than %d GiB", MaxUnpacked>>30))
	}
	r.unpacked += int64(size)
	return nil
}

func checkImageSize(size uint64) error {
	if size > MaxImageSize {
		return limitError(fmt.Sprintf("an image is larger than %d GiB", MaxImageSize>>30))
	}
	return nil
}
