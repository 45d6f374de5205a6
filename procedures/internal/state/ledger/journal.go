package ledger

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// A Journal is a file in dataDir with a line of JSON for each note. Like an entry of
// a [Ledger], a note outlives this process, but it takes far less time than making a file.
// Only one process may use a journal at a time.
type Journal[T any] struct {
	Path string
	file *os.File // open from an Append until Close or Clear
}

// Append adds a note.
func (j *Journal[T]) Append(note T) error {
	line, err := json.Marshal(note)
	if err == nil && j.file == nil {
		err = j.open()
	}
	if err != nil {
		return err
	}
	// The line break comes first, so that a note which a full disk cut short spoils no other.
	_, err = j.file.Write(append([]byte("\n"), line...))
	return err
}

func (j *Journal[T]) open() (err error) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	j.file, err = os.OpenFile(j.Path, flags, 0o600)
	if os.IsNotExist(err) && os.MkdirAll(filepath.Dir(j.Path), 0o700) == nil {
		j.file, err = os.OpenFile(j.Path, flags, 0o600)
	}
	return err
}

// Close lets go of the file until the next note.
func (j *Journal[T]) Close() {
	if j.file != nil {
		_ = j.file.Close() // each write has reported its own failure
		j.file = nil
	}
}

// Read returns the notes in order, without any that is half written.
func (j *Journal[T]) Read() (notes []T, err error) {
	text, err := os.ReadFile(j.Path)
	for line := range bytes.Lines(text) {
		var note T
		if json.Unmarshal(line, &note) == nil {
			notes = append(notes, note)
		}
	}
	return notes, unlessMissing(err)
}

// Clear forgets every note.
func (j *Journal[T]) Clear() error {
	j.Close()
	return unlessMissing(os.Truncate(j.Path, 0))
}
