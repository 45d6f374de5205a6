package workspace

import (
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
)

// maxEndedWrites is how many finished writes the journal holds before it is cleared.
const maxEndedWrites = 100

// A loneWrite notes that a change of one file has begun, or with no Files that it has ended.
type loneWrite struct {
	Token string
	Files []changedFile `json:",omitempty"`
}

// loneWrites stands in for the ledger for the commonest change. That cannot be half made,
// and after a crash only its history needs mending, so it is not worth a file of its own.
type loneWrites struct {
	journal ledger.Journal[loneWrite]

	mu          sync.Mutex
	open, ended int
}

func (l *loneWrites) begin(token string, files []changedFile) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.journal.Append(loneWrite{token, files})
	if err == nil {
		l.open++
	} else {
		l.journal.Close()
	}
	return err
}

func (l *loneWrites) end(token string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.journal.Close()
	l.open, l.ended = l.open-1, l.ended+1
	if (l.open > 0 || l.ended < maxEndedWrites) && l.journal.Append(loneWrite{Token: token}) == nil {
		return nil
	}
	if l.open > 0 {
		return nil // on a full disk; after a crash the write would be found to be whole
	}
	l.ended = 0
	return l.journal.Clear() // which needs no space
}

// moveTo makes an entry in the ledger for each write that a dead process did not end.
func (l *loneWrites) moveTo(entries ledger.Ledger[wayBack]) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	notes, err := l.journal.Read()
	if err != nil || len(notes) == 0 {
		return err
	}
	latest := map[string][]changedFile{}
	for _, note := range notes {
		latest[note.Token] = note.Files
	}
	for token, files := range latest {
		if files != nil {
			if err := entries.Put(token, &wayBack{Files: files}); err != nil {
				return err
			}
		}
	}
	return l.journal.Clear()
}
