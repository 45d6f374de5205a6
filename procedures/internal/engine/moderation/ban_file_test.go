package moderation

import (
	"slices"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

func FuzzEditingTheBanFileKeepsEveryOtherBan(f *testing.F) {
	f.Add([]byte("\uFEFFbanid 0 [U:1:7]\r\nBANID 0.0 \"STEAM_0:0:4\" // Caf\xE9\n\tbanid 0 STEAM_1:1:3"))
	f.Add([]byte("banid 5 [U:1:8]\n// banid 0 [U:1:9]\nbanid 0 BOT\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		const account = steamid.ID(7)
		others := slices.DeleteFunc(SavedBans(text), func(id steamid.ID) bool { return id == account })
		if got := SavedBans(withSavedBan(text, account, "")); !slices.Equal(got, others) {
			t.Errorf("an unban leaves %v, want %v", got, others)
		}
		if got := SavedBans(withSavedBan(text, account, "[U:1:7]")); !slices.Equal(got, append(others, account)) {
			t.Errorf("a ban leaves %v, want %v and %v", got, others, account)
		}
	})
}
