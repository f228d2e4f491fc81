package caching

// Windows has no name for a folder that is private to one process.
func aliasFor(string, int) (alias string, release func(), ok bool) { return "", nil, false }
