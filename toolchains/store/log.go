package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
)

// Append adds one entry to a file that many processes write at once.
func Append(path string, entry any) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// Entries returns what Append has written to path, less any line that was cut short.
func Entries[T any](path string) []T {
	text, _ := os.ReadFile(path)
	var entries []T
	for line := range bytes.Lines(text) {
		var entry T
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}
