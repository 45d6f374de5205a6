package admins

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const SetDoc = "Add, change or remove a SourceMod admin, then reload; ok is read back from the game. " +
	"A given field replaces the old value, and the others stay. Granting root, or removing the last, needs confirm."

type setInput struct {
	game.Target
	adminfile.Change
	gate.Confirmation
}

type Changed struct {
	Outcome
	Change    string `json:"change,omitempty" jsonschema_description:"What was done to the files, even if ok is false: added, changed, removed or none."`
	HistoryID int64  `json:"historyId,omitempty" jsonschema_description:"For history_undo, after which the game must reload its admins."`
	Admin     *Admin `json:"admin,omitempty" jsonschema_description:"As the files now have them."`
	gate.Preview
}

func (t Tools) Set(ctx context.Context, in setInput) (out Changed, err error) {
	s, release, err := t.open(ctx)
	if err != nil {
		return out, err
	}
	defer release()
	edit, err := s.Edit(in.Change)
	switch {
	case errors.Is(err, adminfile.ErrUnsafe):
		return out, router.Errorf(router.PreconditionFailed, "%w", err)
	case err != nil:
		return out, router.Errorf(router.BadRequest, "%w", err)
	case in.Remove && edit.Before == nil && !t.gameHas(ctx, s.Roster, edit.Who):
		return out, router.Errorf(router.NotFound, "%s", strings.Join(append([]string{fmt.Sprintf("neither file has the admin %s", edit.Who)}, s.Faults()...), "; "))
	}
	var finding gate.Finding
	if reason := danger(s.Roster, edit); reason != "" {
		// The details do not name the admin's identity, and a confirmation must not pass to another.
		finding = gate.Finding{Command: "admins_set", Reason: reason, Evidence: fmt.Sprint(edit.Who, details(edit))}
	}
	if held, needed := in.HoldFor(ctx, finding, reloadCommand, details(edit)...); needed {
		return Changed{Preview: held}, nil
	}

	if out.HistoryID, err = t.write(ctx, s, edit.Written); err != nil {
		return out, err
	}
	out.Change, out.Outcome = changeOf(edit), t.reload(ctx, edit.Roster, edit.Who)
	if !out.OK && len(edit.Written) > 0 {
		out.Error = "saved, but " + out.Error
	}
	if edit.After != nil {
		out.Admin = new(describe(edit.Roster, edit.After))
		out.Warnings = append(out.Warnings, surprises(in.Change, edit)...)
	}
	return out, nil
}

// gameHas lets a removal be repeated until it has taken effect.
func (t Tools) gameHas(ctx context.Context, roster *adminfile.Roster, who adminfile.Identity) bool {
	if _, err := t.readers(ctx); err != nil {
		return false
	}
	cache, err := t.cache(ctx, roster)
	return err == nil && cache.Has(who)
}

// danger says why an edit needs a confirmation, or "" if it does not.
func danger(before *adminfile.Roster, edit adminfile.Edit) string {
	switch {
	case edit.After.IsRoot() && !edit.Before.IsRoot():
		return fmt.Sprintf("it gives %s root, which is every right on the server", edit.Who)
	case edit.After.IsRoot() && edit.After.Password != edit.Before.Password:
		return fmt.Sprintf("it changes the password of %s, who has root", edit.Who)
	case before.HasRoot() && !edit.Roster.HasRoot():
		return fmt.Sprintf("it takes root from %s, the last admin in the files who has it", edit.Who)
	}
	return ""
}

func details(edit adminfile.Edit) []string {
	line := func(when string, a *adminfile.Admin) string {
		if a == nil {
			return when + ": not an admin."
		}
		return fmt.Sprintf("%s: %q, with the rights %v, the groups %q and immunity %d.", when, a.Name, a.Rights.Names(), a.Groups, a.Level)
	}
	return []string{"First it changes SourceMod's admin files.", line("Before", edit.Before), line("After", edit.After)}
}

func changeOf(edit adminfile.Edit) string {
	switch {
	case len(edit.Written) == 0:
		return "none"
	case edit.Before == nil:
		return "added"
	case edit.After == nil:
		return "removed"
	}
	return "changed"
}

// surprises says where an admin ends up with more than was asked for, or with less than may have been meant.
func surprises(asked adminfile.Change, edit adminfile.Edit) (warnings []string) {
	a := edit.After
	if extra := a.Rights &^ a.Flags; asked.Flags != nil && asked.Groups == nil && extra != 0 {
		warnings = append(warnings, fmt.Sprintf("their groups still give them %s; pass groups to change that", strings.Join(extra.Names(), ", ")))
	}
	if asked.Immunity != nil && *asked.Immunity != 0 && a.Level != *asked.Immunity {
		warnings = append(warnings, fmt.Sprintf("a group raises their immunity to %d", a.Level))
	}
	if was := edit.Before; was != nil && (len(edit.Written) > 1 || len(was.Places()) > max(len(a.Places()), len(was.Groups)+1)) {
		warnings = append(warnings, fmt.Sprintf("what was at %s is now at %s", strings.Join(was.Places(), ", "), strings.Join(a.Places(), ", ")))
	}
	if lost := losses(edit.Before, a); lost != "" {
		warnings = append(warnings, "they now have "+lost+"; call history_undo if that was not meant, and leave out the fields that should stay")
	}
	return warnings
}

// losses names what a client wipes when it fills in every field with an empty value.
func losses(was, is *adminfile.Admin) string {
	var lost []string
	if was != nil && was.Rights != 0 && is.Rights == 0 {
		lost = append(lost, "no rights")
	}
	if was != nil && was.Password != "" && is.Password == "" {
		lost = append(lost, "no password")
	}
	return strings.Join(lost, " and ")
}
