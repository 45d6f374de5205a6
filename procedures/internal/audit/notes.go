// Package audit records who changed what and who was refused, with the secrets
// taken out, and streams those records to whoever may see them.
package audit

import (
	"context"
	"sync"
)

// A FileChange points to an entry of the file history.
type FileChange struct {
	HistoryID int64  `json:"historyId"`
	Path      string `json:"path"`
}

// notes is what a handler learns that the middleware around it cannot see.
type notes struct {
	mu      sync.Mutex
	changes []FileChange
}

type notesKey struct{}

// note edits the notes of the call in ctx, if that call is being audited.
func note(ctx context.Context, edit func(*notes)) {
	if n, ok := ctx.Value(notesKey{}).(*notes); ok {
		n.mu.Lock()
		defer n.mu.Unlock()
		edit(n)
	}
}

// NoteFileChange links the current call's entry to a file-history entry that
// the call made. Outside a call it does nothing.
func NoteFileChange(ctx context.Context, historyID int64, path string) {
	note(ctx, func(n *notes) { n.changes = append(n.changes, FileChange{HistoryID: historyID, Path: path}) })
}
