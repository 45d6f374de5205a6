// Package audit records who changed what and who was refused, with the secrets
// taken out, and streams those records to whoever may see them.
//
// An input's struct tags say how its fields are recorded: audit:"length" keeps
// only the size of code, contents and passwords, and audit:"command" masks the
// passwords in a console line. audit:"source" is length for a scratch script's
// code, which no schedule may store either. What has no tag is kept only if it is a short
// line of text, a number or a boolean, under a name that suggests no secret.
//
// Of free-form JSON, only the texts named command, cvar, name, op, plugin and scenario are kept.
// When part of an input is left out, so is the call's error message, which might quote it. Callers
// other than admins see an input only where the call reached a game server, since a masked text
// would confirm a guess at a secret.
package audit

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A FileChange points to an entry of the file history.
type FileChange struct {
	HistoryID int64  `json:"historyId"`
	Path      string `json:"path"`
}

// notes is what a handler learns that the middleware around it cannot see.
type notes struct {
	mu     sync.Mutex
	caller router.Caller
	shown  map[string]any
	// relayed is set by a call that passes arguments on to another.
	relayed  *relayedInput
	changes  []FileChange
	approval router.Answer
	// runningID is the row that [Log.WriteAhead] made, if any.
	runningID int64
	// input is what redaction kept. It is worked out once, for the beginning and the end.
	input     router.Object
	redaction redaction
}

type notesKey struct{}

// note edits the notes of the call in ctx, if that call is being audited.
// A rehearsal is not, and the notes in its context are another call's.
func note(ctx context.Context, edit func(*notes)) {
	if n, ok := ctx.Value(notesKey{}).(*notes); ok && !gate.IsRehearsal(ctx) {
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

// NoteSignIn credits the current call to the session that it started.
func NoteSignIn(ctx context.Context, caller router.Caller) {
	note(ctx, func(n *notes) {
		caller.Address = n.caller.Address
		n.caller = caller
	})
}

// NoteHarmless records the text of an input field that its tag hides, once the
// handler knows that it is no secret.
func NoteHarmless(ctx context.Context, field, text string) {
	note(ctx, func(n *notes) {
		if n.shown == nil {
			n.shown = map[string]any{}
		}
		n.shown[field] = text
	})
}

type scheduleKey struct{}

// BySchedule has the calls made in ctx recorded as those of a schedule.
func BySchedule(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, scheduleKey{}, name)
}

func scheduleOf(ctx context.Context) string {
	name, _ := ctx.Value(scheduleKey{}).(string)
	return name
}

// A relayedInput is the input of another procedure, and the field that holds it.
type relayedInput struct {
	field string
	to    *router.Procedure
	raw   json.RawMessage
}

// NoteArguments records a field that its tag hides as the input of p, and so
// shows as much of it as a call of p itself would.
func NoteArguments(ctx context.Context, field string, p *router.Procedure, raw json.RawMessage) {
	note(ctx, func(n *notes) { n.relayed = &relayedInput{field, p, raw} })
}

// notingAnswers records what comes of the questions that a call puts to a person.
func notingAnswers(ctx context.Context) context.Context {
	if !router.HasAsker(ctx) {
		return ctx
	}
	return router.WithAsker(ctx, func(question string) router.Answer {
		answer := router.Ask(ctx, question)
		note(ctx, func(n *notes) { n.approval = answer })
		return answer
	})
}
