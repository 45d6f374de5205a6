package gate

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// MaxDetails is the most lines that a person is shown. What needs more is not
// put to them at all, since they would approve what they have not seen.
const MaxDetails = 1000

type (
	approvalKey struct{}
	serverKey   struct{}
)

// An approval marks a call whose agent may not confirm by itself.
type approval struct{ panelURL string }

// AskPerson makes the gate ask the person behind an agent, whatever the agent
// passes as confirm. At the other doors the caller is a person already.
func AskPerson(panelURL string) router.Middleware {
	return func(next router.Handler) router.Handler {
		return func(ctx context.Context, call *router.Call) (any, error) {
			if router.HasAsker(ctx) {
				ctx = context.WithValue(ctx, approvalKey{}, approval{panelURL})
			}
			return next(ctx, call)
		}
	}
}

// NeedsPerson reports whether the call in ctx is one whose agent may not confirm by itself.
func NeedsPerson(ctx context.Context) bool { return ctx.Value(approvalKey{}) != nil }

// OnServer names the game server that a call is for, so that a question can show it.
func OnServer(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, serverKey{}, name)
}

// ask reports whether the person approved, and if not, what the agent should do.
func (a approval) ask(ctx context.Context, q question) (approved bool, hint string) {
	inPanel := "confirm has no effect. Ask the user to do it in the panel, at " + a.panelURL + "/ while `sourcemod-mcp serve` runs."
	if q.details > MaxDetails {
		return false, fmt.Sprintf("A person must approve this, but it is more than the %d lines that they can be shown, and %s", MaxDetails, inPanel)
	}
	switch router.Ask(ctx, q.text()) {
	case router.Approved:
		return true, ""
	case router.Pending:
		return false, "The user is being asked."
	case router.Declined:
		return false, "The user was asked, and did not approve. Do not repeat the call, or seek the same effect another way, unless they tell you to."
	}
	return false, "A person must approve this, but your client cannot ask them, and " + inPanel
}

// A question holds everything that is approved: an answer counts only for the same text.
type question struct {
	lines   []string
	details int // how many of the lines are details
}

func questionAbout(risk Risk) (q question) {
	q.add(fmt.Sprintf("An agent wants to run this on the game server %q:", risk.Server), risk)
	return q
}

func questionAboutAll(wish string, risks []Risk) question {
	q := question{lines: []string{"An agent wants to " + wish + "."}}
	for _, group := range groupAlike(risks) {
		q.lines = append(q.lines, "")
		q.add("On "+group.servers+":", group.Risk)
	}
	return q
}

func (q *question) add(heading string, risk Risk) {
	q.lines = append(q.lines, heading, "", risk.Line, "", "It needs your approval: "+risk.Reason+".")
	if len(risk.Details) > 0 {
		q.lines = append(append(q.lines, ""), risk.Details...)
		q.details += len(risk.Details)
	}
}

func (q question) text() string {
	shown := make([]string, len(q.lines))
	for i, line := range q.lines {
		shown[i] = visible(line)
	}
	return strings.Join(shown, "\n")
}

// visible quotes a line that has characters which could hide or reorder part of it.
func visible(line string) string {
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !strconv.IsPrint(r) }) {
		return strconv.Quote(line)
	}
	return line
}
