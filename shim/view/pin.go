package view

import "os"

func (d Dir) pin() string { return string(d) + ".pin" }

// Pin keeps a view from routine cleaning, because its path has been handed out.
func Pin(d Dir) error { return os.WriteFile(d.pin(), nil, 0o600) }

// Unpin undoes Pin.
func Unpin(d Dir) { _ = os.Remove(d.pin()) }

// Pinned reports whether Pin holds.
func (d Dir) Pinned() bool {
	_, err := os.Stat(d.pin())
	return err == nil
}
