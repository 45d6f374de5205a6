package moderation

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// firstSteamID64 is the 64-bit id of account zero.
const firstSteamID64 = 76561197960265728

// steamIDPattern matches [U:1:N], STEAM_X:Y:Z and the 17-digit form.
var steamIDPattern = regexp.MustCompile(`(?i)\[?U:1:(\d{1,10})\]?|STEAM_[0-5]:([01]):(\d{1,10})|(7656\d{13})`)

// normalSteamID turns any of the three forms into the [U:1:N] that the game uses.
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

// mentions reports whether text holds steamID in any form.
func mentions(text, steamID string) bool {
	for _, found := range steamIDPattern.FindAllString(text, -1) {
		if normal, _ := normalSteamID(found); normal == steamID {
			return true
		}
	}
	return false
}
