// Package ledger remembers work that is under way, so that the next process can
// finish it or take it back if this one dies. It does not use the database,
// because that work must go on while the database is locked.
package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// A Ledger is a folder in dataDir with one JSON file for each entry. Make an
// entry before the work starts, and forget it once the work is over.
type Ledger[T any] string

func (l Ledger[T]) path(key string) string { return filepath.Join(string(l), url.PathEscape(key)) }

// Put makes or replaces an entry, which then outlives this process. It may be nil.
func (l Ledger[T]) Put(key string, entry *T) error { return l.put(key, entry, false) }

// PutSynced is [Ledger.Put] for an entry that must outlive a power cut too.
func (l Ledger[T]) PutSynced(key string, entry *T) error { return l.put(key, entry, true) }

func (l Ledger[T]) put(key string, entry *T, synced bool) error {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path(key), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if entry != nil {
		err = json.NewEncoder(file).Encode(entry)
	}
	if err == nil && synced {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// Forget removes an entry, if there is one.
func (l Ledger[T]) Forget(key string) error { return unlessMissing(os.Remove(l.path(key))) }

// Has reports whether there may be an entry.
func (l Ledger[T]) Has(key string) bool {
	_, err := os.Stat(l.path(key))
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns the entries by key. One that a crash left half written is nil.
func (l Ledger[T]) Read() (map[string]*T, error) {
	files, err := os.ReadDir(string(l))
	if err != nil {
		return nil, unlessMissing(err)
	}
	entries := map[string]*T{}
	for _, file := range files {
		key, err := url.PathUnescape(file.Name())
		if err != nil || file.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(string(l), file.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if entries[key] = new(T); json.Unmarshal(content, entries[key]) != nil {
			entries[key] = nil
		}
	}
	return entries, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
