package gate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// A Risk is what one call would do on one server that needs a confirmation.
type Risk struct {
	Finding
	Server string
	Line   string
	// Details tell a person what the line does not show, such as what a file holds.
	Details []string
}

// digest stands for what is confirmed. Schedules store it, so it must not change between releases.
func (r Risk) digest() string {
	about := cmp.Or(r.Evidence, fmt.Sprintf("%q", r.Details))
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", r.Line, about))
	return fmt.Sprintf("%x", sum[:8])
}

// EndsProcess reports whether the game would exit, and so give no answer that tells what came of it.
func (r Risk) EndsProcess() bool {
	lines := r.Line + "\n" + r.Evidence // of a file, that is its gated commands
	return slices.ContainsFunc(plugin.Split(lines), func(command plugin.Command) bool {
		finding, _ := Check(lines[command.Args[0].Start:command.Args[len(command.Args)-1].End])
		return slices.Contains([]string{"quit", "exit", "_restart", "crash"}, finding.Command)
	})
}

// A likeRisks is one risk, and all the servers that have it.
type likeRisks struct {
	Risk
	servers string
}

// groupAlike spares a person from reading the same file once for each server.
func groupAlike(risks []Risk) (groups []likeRisks) {
	for _, risk := range risks {
		i := slices.IndexFunc(groups, func(g likeRisks) bool {
			return g.Finding == risk.Finding && g.Line == risk.Line && slices.Equal(g.Details, risk.Details)
		})
		if i < 0 {
			groups = append(groups, likeRisks{risk, risk.Server})
		} else {
			groups[i].servers += ", " + risk.Server
		}
	}
	return groups
}

// sumUp returns one risk that stands for several.
func sumUp(risks []Risk) Risk {
	var reasons, lines []string
	for _, group := range groupAlike(risks) {
		reasons = append(reasons, "on "+group.servers+": "+group.Reason)
		lines = append(lines, group.Line)
	}
	return Risk{
		Finding: Finding{Command: risks[0].Command, Reason: strings.Join(reasons, "; "), Evidence: fmt.Sprint(ConsentTo(risks))},
		Line:    strings.Join(slices.Compact(lines), "\n"),
	}
}
