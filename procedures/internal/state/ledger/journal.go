package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
)

// A Journal is a file in dataDir with a line of JSON for each note. Like an entry of
// a [Ledger], a note outlives this process, but it takes far less time than making a file.
// Only one process may use a journal at a time.
type Journal[T any] string

// Append adds a note.
func (j Journal[T]) Append(note T) error {
	line, err := json.Marshal(note)
	if err != nil {
		return err
	}
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, err := os.OpenFile(string(j), flags, 0o600)
	if os.IsNotExist(err) && os.MkdirAll(filepath.Dir(string(j)), 0o700) == nil {
		file, err = os.OpenFile(string(j), flags, 0o600)
	}
	if err != nil {
		return err
	}
	// The line break comes first, so that a note which a full disk cut short spoils no other.
	_, err = file.Write(append([]byte("\n"), line...))
	return cmp.Or(err, file.Close())
}

// Read returns the notes in order, without any that is half written.
func (j Journal[T]) Read() (notes []T, err error) {
	text, err := os.ReadFile(string(j))
	for line := range bytes.Lines(text) {
		var note T
		if json.Unmarshal(line, &note) == nil {
			notes = append(notes, note)
		}
	}
	return notes, unlessMissing(err)
}

// Clear forgets every note.
func (j Journal[T]) Clear() error { return unlessMissing(os.Truncate(string(j), 0)) }
