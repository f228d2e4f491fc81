//go:build unix

package textfile

// FromNative returns text as it is, since file names are bytes here.
func FromNative(text string) string { return text }

// Native is the inverse of FromNative.
func Native(text string) []byte { return []byte(text) }
