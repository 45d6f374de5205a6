package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
)

// asidePrefix starts the name of a file's earlier version during a swap. The rest
// is the file's own name, so that a person, or a process without our notes, can put it back.
const asidePrefix = ".sourcemod-mcp-tmp-was-"

// maxTidied bounds the folders that one tidying looks into, as a host can make up any number.
const maxTidied = 500

func asideOf(abs string) string { return path.Join(path.Dir(abs), asidePrefix+path.Base(abs)) }

// swap replaces a file on a host that will not rename over one. The file is missing for one round trip.
func (f *FS) swap(c Conn, from, to string) error {
	f.swapping.Lock()
	defer f.swapping.Unlock()
	note := swapNote{Login: f.opts.Login(), Path: to}
	if err := f.swaps.add(note); err != nil {
		return fmt.Errorf("dataDir cannot be written: %w", err)
	}
	err := c.Rename(to, asideOf(to))
	if err != nil && isAnswer(err) && c.Remove(asideOf(to)) == nil { // an earlier swap left it
		err = c.Rename(to, asideOf(to))
	}
	if err == nil {
		if err = c.Rename(from, to); err == nil && c.Remove(asideOf(to)) == nil {
			f.swaps.remove(note)
			return nil
		}
	}
	repairErr := repair(c, to)
	if repairErr == nil {
		f.swaps.remove(note)
	} else if err != nil && errors.Is(repairErr, ErrLost) {
		return repairErr // so that a new connection is made, which repairs it
	}
	return err
}

// repair ends a swap that was cut short: it puts the earlier version back, unless the new one is in place.
func repair(c Conn, abs string) error {
	if aside, err := peek(c, asideOf(abs)); aside == nil {
		return err
	}
	switch file, err := peek(c, abs); {
	case err != nil:
		return err
	case file == nil:
		return c.Rename(asideOf(abs), abs)
	}
	return c.Remove(asideOf(abs))
}

// repairSwaps runs on each new connection, before any call can use it.
func (f *FS) repairSwaps(c Conn) error {
	f.swapping.Lock()
	defer f.swapping.Unlock()
	for _, note := range f.swaps.of(f.opts.Login()) {
		if err := repair(c, note.Path); err == nil {
			f.swaps.remove(note)
		} else if errors.Is(err, ErrLost) {
			return err
		}
	}
	return nil
}

// Tidy implements [gamefs.FS]. It passes over what it cannot list or remove, as we could not have written there.
func (f *FS) Tidy(ctx context.Context, root string) error {
	root, err := f.locate(gamefs.Afresh(ctx), gamefs.At(root))
	for folders, i := []string{root}, 0; err == nil && i < min(len(folders), maxTidied); i++ {
		entries, listErr := f.list(gamefs.Afresh(ctx), folders[i])
		if errors.Is(listErr, gamefs.ErrUnreachable) {
			return listErr
		}
		for _, entry := range entries {
			if entry.IsDir() {
				folders = append(folders, path.Join(folders[i], entry.Name()))
			} else if gamefs.IsLeftover(entry.Name()) {
				_ = f.do(ctx, func(c Conn) error { return f.clearAway(c, folders[i], entry) })
			}
		}
		err = ctx.Err()
	}
	if isAnswer(err) {
		err = nil
	}
	return cmp.Or(ctx.Err(), err)
}

func (f *FS) clearAway(c Conn, dir string, leftover fs.FileInfo) error {
	base, isAside := strings.CutPrefix(leftover.Name(), asidePrefix)
	if !isAside || !isName(base) {
		return c.Remove(path.Join(dir, leftover.Name()))
	}
	f.swapping.Lock()
	defer f.swapping.Unlock()
	return repair(c, path.Join(dir, base))
}

// A swapNote says that a file may be set aside.
type swapNote struct{ Login, Path string }

func (n swapNote) key() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(n.Login+n.Path))) }

// swapNotes are the swaps under way, in memory and, for the next process, in a ledger.
// They are guarded by FS.swapping.
type swapNotes struct {
	ledger ledger.Ledger[swapNote] // may be empty
	known  map[swapNote]bool
}

func (s *swapNotes) add(note swapNote) error {
	if s.known[note] = true; s.ledger == "" {
		return nil
	}
	return s.ledger.PutSynced(note.key(), &note)
}

func (s *swapNotes) remove(note swapNote) {
	if delete(s.known, note); s.ledger != "" {
		_ = s.ledger.Forget(note.key()) // to repair a whole file does no harm
	}
}

func (s *swapNotes) of(login string) []swapNote {
	if s.ledger != "" {
		saved, _ := s.ledger.Read() // tidying finds what the ledger cannot tell
		for _, note := range saved {
			if note != nil && note.Login == login {
				s.known[*note] = true
			}
		}
	}
	return slices.Collect(maps.Keys(s.known))
}
