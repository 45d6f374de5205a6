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

// OnServer names the game server that a call is for, so that a question can show it.
func OnServer(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, serverKey{}, name)
}

// ask reports whether the person approved, and if not, what the agent should do.
func (a approval) ask(ctx context.Context, finding Finding, line string, details []string) (approved bool, hint string) {
	inPanel := "confirm has no effect. Ask the user to do it in the panel, at " + a.panelURL + "/ while `sourcemod-mcp serve` runs."
	if len(details) > MaxDetails {
		return false, fmt.Sprintf("A person must approve this, but it is more than the %d lines that they can be shown, and %s", MaxDetails, inPanel)
	}
	switch router.Ask(ctx, question(ctx, finding, line, details)) {
	case router.Approved:
		return true, ""
	case router.Pending:
		return false, "The user is being asked."
	case router.Declined:
		return false, "The user was asked, and did not approve. Do not repeat the call, or seek the same effect another way, unless they tell you to."
	}
	return false, "A person must approve this, but your client cannot ask them, and " + inPanel
}

// question holds everything that is approved: an answer counts only for the same text.
func question(ctx context.Context, finding Finding, line string, details []string) string {
	server, _ := ctx.Value(serverKey{}).(string)
	lines := []string{fmt.Sprintf("An agent wants to run this on the game server %q:", server), "", line, "", "It needs your approval: " + finding.Reason + "."}
	if len(details) > 0 {
		lines = append(append(lines, ""), details...)
	}
	for i := range lines {
		lines[i] = visible(lines[i])
	}
	return strings.Join(lines, "\n")
}

// visible quotes a line that has characters which could hide or reorder part of it.
func visible(line string) string {
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !strconv.IsPrint(r) }) {
		return strconv.Quote(line)
	}
	return line
}
