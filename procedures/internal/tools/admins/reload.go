package admins

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/console"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

// An Outcome says whether the running game agrees with the files.
type Outcome struct {
	OK       bool     `json:"ok" jsonschema_description:"The running game holds what the files say."`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

type reloadInput struct{ game.Target }

// Reload makes the game read the files again, as it must after an undo, and checks every admin.
func (t Tools) Reload(ctx context.Context, _ reloadInput) (Outcome, error) {
	s, release, err := t.open(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	var everyone []adminfile.Identity
	for _, admin := range s.Admins {
		if admin.Ignored == "" {
			everyone = append(everyone, admin.Identity)
		}
	}
	return t.reload(ctx, s.Roster, everyone...), nil
}

// reload has the game read the files, and then checks these identities in its cache.
func (t Tools) reload(ctx context.Context, roster *adminfile.Roster, whom ...adminfile.Identity) (out Outcome) {
	out.Warnings = roster.Faults()
	failed := func(format string, args ...any) Outcome {
		out.Error = fmt.Sprintf(format, args...)
		return out
	}
	switch readers, err := t.readers(ctx); {
	case errors.Is(err, errSilent):
		return failed("not in effect yet: %v. SourceMod reads the files when the game starts; if it is running, repeat this once it answers", err)
	case err != nil:
		return failed("not in effect yet: the game's plugins could not be listed: %v", err)
	case !readers.files: // a reload would only empty the cache
		return failed("not in effect: %v. Load it, and then repeat this", errNoReader)
	case readers.database != "":
		out.Warnings = append(out.Warnings, readers.database+" also gives rights, from a database, and may add to these in a moment")
	}
	if printed, err := t.link.Console(ctx, reloadCommand); err != nil {
		return failed("not known to be in effect: %s got no answer: %v", reloadCommand, err)
	} else if console.Lacks(printed.Text, reloadCommand) {
		return failed("not in effect: basecommands.smx, which has %s, is not running. Load it, and then repeat this", reloadCommand)
	}
	cache, err := t.cache(ctx, roster)
	if err != nil {
		return failed("not known to be in effect: %v", err)
	}
	var differences []string
	for _, who := range whom {
		if how := cache.Differs(roster, who); how != "" {
			differences = append(differences, fmt.Sprintf("%s: %s", who, how))
		}
	}
	if differences != nil {
		how := strings.Join(differences[:min(len(differences), maxDifferences)], "; ")
		return failed("not in effect as written: %s. Another plugin may give rights too; get_errors shows what SourceMod could not read", how)
	}
	out.OK = true
	return out
}

// maxDifferences bounds the admins that one error names. admins_list marks them all.
const maxDifferences = 5
