package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxReasonLength = 500

type continuation struct{}

// Continuation marks a mutation that only carries on with one that was recorded,
// as each piece of an upload does. It is recorded only when it is refused.
var Continuation = router.Meta(continuation{})

func isRecorded(p *router.Procedure) bool {
	_, continues := router.MetaOf[continuation](p)
	return p.Kind() == router.KindMutation && !continues
}

// Middleware records every mutation and every refusal before its caller gets
// the answer.
func (l *Log) Middleware(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		if !isRecorded(call.Procedure) {
			result, err := next(ctx, call)
			if isRefusal(err) {
				l.record(ctx, l.describe(call, &notes{caller: call.Caller}, nil, err))
			}
			return result, err
		}
		noted := &notes{caller: call.Caller}
		result, err := next(notingAnswers(context.WithValue(ctx, notesKey{}, noted)), call)
		l.record(ctx, l.describe(call, noted, result, err))
		return result, err
	}
}

// Refused records a refusal that a door made before any procedure was reached.
func (l *Log) Refused(ctx context.Context, caller router.Caller, path string, err error) {
	entry := newEntry(caller, path)
	entry.judge(nil, err)
	entry.Reason = l.brief(entry.Reason)
	l.record(ctx, entry)
}

func newEntry(caller router.Caller, path string) Entry {
	return Entry{
		At:        time.Now().UTC().Truncate(time.Millisecond),
		Account:   caller.Name,
		Device:    caller.Device,
		Address:   caller.Address,
		Procedure: path,
		accountID: caller.ID,
	}
}

// describe returns the entry of a call that has ended.
func (l *Log) describe(call *router.Call, noted *notes, result any, err error) Entry {
	entry, hidesInput := l.describeInput(call, noted)
	entry.judge(result, err)
	// A message may quote any part of the input, as a compiler's does. Those of
	// the guards, the limits and the decoder never do.
	if hidesInput && call.Input != nil && entry.Outcome != Refused {
		entry.Reason = ""
	}
	entry.Reason = l.brief(entry.Reason)
	return entry
}

// describeInput returns an entry without its outcome.
func (l *Log) describeInput(call *router.Call, noted *notes) (_ Entry, hidesInput bool) {
	noted.mu.Lock()
	defer noted.mu.Unlock()
	entry := newEntry(noted.caller, call.Procedure.Path())
	entry.Changes, entry.Approval, entry.runningID = slices.Clone(noted.changes), noted.approval, noted.runningID

	rules := rulesOf(call.Procedure.InputType())
	if noted.input == nil {
		noted.redaction = redaction{mask: l.options.Mask}
		noted.input = noted.redaction.input(rules, call.Raw)
	}
	r := noted.redaction
	entry.Input = maps.Clone(noted.input)
	maps.Copy(entry.Input, noted.shown)
	if inner := noted.relayed; inner != nil {
		entry.Input[inner.field] = r.input(rulesOf(inner.to.InputType()), inner.raw)
	}
	if _, ok := rules[serverField]; ok {
		entry.Server = l.serverOf(call, entry.Input[serverField])
	}
	return entry, r.hidden
}

// brief returns as much of a message as may be stored.
func (l *Log) brief(message string) string {
	if message == "" {
		return ""
	}
	firstLine, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("%.*s", maxReasonLength, l.options.Mask.Prose(firstLine))
}

const serverField = "server"

// serverOf returns the game server that a call was for, or "" if it named none that exists.
func (l *Log) serverOf(call *router.Call, named any) string {
	reachable := call.Caller.Scopes
	if len(reachable) == 0 {
		reachable = l.options.Servers
	}
	switch name, _ := named.(string); {
	case slices.Contains(l.options.Servers, name):
		return name
	case name == "" && len(reachable) == 1:
		return reachable[0]
	case name == "" && call.Procedure.Kind() != router.KindMutation:
		return l.options.Servers[0]
	}
	return ""
}
