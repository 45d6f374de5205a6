package moderation

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// firstSteamID64 is the 64-bit id of account zero.
const firstSteamID64 = 76561197960265728

// steamIDPattern matches [U:1:N], STEAM_X:Y:Z and the 17-digit form.
var steamIDPattern = regexp.MustCompile(`(?i)\[?U:1:(\d{1,10})\]?|STEAM_[0-5]:([01]):(\d{1,10})|(7656\d{13})`)

// normalSteamID turns any of the three forms into the [U:1:N] that TF2 uses.
func normalSteamID(text string) (string, error) {
	text = strings.TrimSpace(text)
	if match := steamIDPattern.FindStringSubmatch(text); match != nil && match[0] == text {
		if account := accountOf(match); account > 0 && account < 1<<32 {
			return fmt.Sprintf("[U:1:%d]", account), nil
		}
	}
	return "", router.Errorf(router.BadRequest, "steamid: must look like [U:1:22202], STEAM_0:0:11101 or 76561197960287930; a name is never a target")
}

func accountOf(match []string) int64 {
	number := func(group int) int64 {
		n, _ := strconv.ParseInt(match[group], 10, 64) // the pattern allows only digits that fit
		return n
	}
	switch {
	case match[1] != "":
		return number(1)
	case match[2] != "":
		return number(3)*2 + number(2)
	}
	return number(4) - firstSteamID64
}

// sameAccount reports whether a and b are SteamIDs of one account, in whatever forms.
func sameAccount(a, b string) bool {
	normalA, err := normalSteamID(a)
	normalB, _ := normalSteamID(b)
	return err == nil && normalA == normalB
}

// asTheGameSpells gives a normal SteamID the form that the connected players' ids
// have. A game that shows STEAM_X:Y:Z may not read [U:1:N].
func asTheGameSpells(steamID string, state plugin.State) string {
	given := steamIDPattern.FindStringSubmatch(steamID)
	for _, player := range state.Players {
		if shown := steamIDPattern.FindStringSubmatch(player.SteamID); given != nil && shown != nil && shown[2] != "" {
			universe, _, _ := strings.Cut(shown[0], ":")
			return fmt.Sprintf("%s:%d:%d", universe, accountOf(given)%2, accountOf(given)/2)
		}
	}
	return steamID
}
