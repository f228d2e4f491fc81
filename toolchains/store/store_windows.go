package store

import "os"

// LocationVariable names the folder that holds the store.
const LocationVariable = "LOCALAPPDATA"

const unsafeInPaths = "%,;\n"

// The cache and temporary folders lie in the user's profile, which Windows protects.
func private(os.FileInfo) bool { return true }

func othersCanSwap(os.FileInfo) bool { return false }

func writable(string) error { return nil }

func changeTime(info os.FileInfo) int64 { return info.ModTime().UnixNano() }
