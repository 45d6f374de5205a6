package adminfile

import (
	"cmp"
	"errors"
	"net/netip"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

// The ways in which SourceMod knows a player. A plugin can add others.
const (
	bySteam = "steam"
	byIP    = "ip"
	byName  = "name"
)

// An Identity is who an admin is. A SteamID is in the form [U:1:N].
type Identity struct{ Auth, ID string }

func (i Identity) String() string {
	if i.Auth == bySteam {
		return i.ID
	}
	return i.Auth + " " + i.ID
}

var (
	// steamForm matches the SteamIDs that both files take.
	steamForm = regexp.MustCompile(`^(?:STEAM_\d:[01]:(?:0|[1-9]\d*)|\[U:1:\d+\])$`)
	longForm  = regexp.MustCompile(`^\d{17}$`)
)

// steamIdentity also says why SourceMod would match no player by the text, if so.
func steamIdentity(text string) (who Identity, misread string) {
	id, ok := steamid.Parse(text)
	switch {
	case text == "BOT":
		return Identity{bySteam, text}, ""
	case !ok:
		return Identity{bySteam, text}, "the identity is not a SteamID"
	case !steamForm.MatchString(text) && !longForm.MatchString(text):
		misread = "SourceMod does not read a SteamID that is written like this"
	}
	return Identity{bySteam, id.String()}, misread
}

// identify reads an identity that a caller typed. One that no player could have
// is accepted only if a file has it, so that a bad entry can be removed.
func (r *Roster) identify(auth, text string) (Identity, error) {
	auth = cmp.Or(auth, bySteam)
	for _, admin := range r.Admins {
		// JSON shows each byte that is not UTF-8 as U+FFFD, as this conversion does.
		if admin.Auth == auth && string([]rune(admin.ID)) == text {
			return admin.Identity, nil
		}
	}
	switch auth {
	case bySteam:
		if id, ok := steamid.Parse(text); ok {
			return Identity{auth, id.String()}, nil
		}
		return Identity{}, errors.New("identity: must look like [U:1:22202], STEAM_0:0:11101 or 76561197960287930; for an address or a player's name, set auth to ip or name")
	case byIP:
		if address, err := netip.ParseAddr(strings.TrimPrefix(strings.TrimSpace(text), "!")); err == nil && address.Is4() {
			return Identity{auth, address.String()}, nil
		}
		return Identity{}, errors.New("identity: must be an IPv4 address, with no port")
	case byName:
		return Identity{auth, text}, checkText("identity", text)
	}
	return Identity{}, errors.New("auth: must be steam, ip or name")
}

// spell returns the identity for a new entry: as it was typed, if both files take that.
func (i Identity) spell(typed string) string {
	if id, ok := steamid.Parse(i.ID); ok && i.Auth == bySteam {
		if typed = strings.TrimSpace(typed); steamForm.MatchString(typed) {
			return typed
		}
		return id.Steam2()
	}
	return i.ID
}
