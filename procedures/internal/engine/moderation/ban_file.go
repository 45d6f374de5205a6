package moderation

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

// BanFile is where writeid saves permanent bans. The game does not read it unasked.
const BanFile = "banned_user.cfg"

var savedBan = regexp.MustCompile(`(?im)^\x{FEFF}?[ \t]*banid[ \t]+0(?:\.0*)?[ \t]+"?([^\s";/]+).*\n?`)

// SavedBans returns the accounts that the text of a [BanFile] bans.
func SavedBans(text []byte) (accounts []steamid.ID) {
	for _, match := range savedBan.FindAllSubmatch(text, -1) {
		if id, ok := steamid.Parse(string(match[1])); ok {
			accounts = append(accounts, id)
		}
	}
	return accounts
}

// Lacks returns those of the accounts that are not on the list.
func (l EngineList) Lacks(accounts []steamid.ID) []steamid.ID {
	listed := map[steamid.ID]bool{}
	for _, ban := range l.Bans {
		id, _ := steamid.Parse(ban.Target)
		listed[id] = true
	}
	return slices.DeleteFunc(slices.Clone(accounts), func(id steamid.ID) bool { return listed[id] })
}

// withSavedBan returns the text of a [BanFile] with the account banned as spelt, or if that is empty not banned.
func withSavedBan(text []byte, account steamid.ID, spelt string) []byte {
	text = savedBan.ReplaceAllFunc(text, func(line []byte) []byte {
		if slices.Contains(SavedBans(line), account) {
			return nil
		}
		return line
	})
	if spelt == "" {
		return text
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, "\r\n"...)
	}
	return fmt.Appendf(text, "banid 0 %s\r\n", spelt)
}

// saving returns what a line must end with for the file to agree with it. forGood is the account as
// spelt, if it is to be banned for good. Where writeid would erase bans that the game has not
// loaded, the plan edits the file itself.
func (p *Plan) saving(listed EngineList, saved []steamid.ID, forGood string) string {
	if !slices.ContainsFunc(listed.Lacks(saved), func(id steamid.ID) bool { return id != p.Account }) {
		return "; writeid"
	}
	p.editBanFile = func(text []byte) []byte { return withSavedBan(text, p.Account, forGood) }
	return ""
}

func (p *Plan) saveBanFile(ctx context.Context) {
	if p.editBanFile != nil && p.game.EditBanFile(ctx, p.editBanFile) != nil { // its text may hold paths
		p.warning += " " + BanFile + " could not be changed to match, so this lasts only until the game restarts or reads that file."
	}
}
