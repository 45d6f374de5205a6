package events

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Who selects people by their account, or by a part of their name. The zero value selects everyone.
type Who struct {
	SteamID steamid.ID
	name    string // folded
}

// ParseWho reads a SteamID in any form, also with what was copied around it, and takes anything else for a part of a name.
// field is the argument that an error blames.
func ParseWho(field, text string) (Who, error) {
	if id, ok := steamid.Parse(text); ok {
		return Who{SteamID: id}, nil
	}
	switch ids := steamid.Find(text); {
	case steamid.IsCustomURL(text):
		return Who{}, router.Errorf(router.BadRequest,
			"%s: only Steam knows whose custom address that is; give the SteamID, a /profiles/ address, or a part of the name", field)
	case len(ids) == 1:
		return Who{SteamID: ids[0]}, nil
	case len(ids) > 1:
		return Who{}, router.Errorf(router.BadRequest, "%s: holds %d SteamIDs; give one at a time", field, len(ids))
	case steamid.IsBegunIn(text):
		return Who{}, router.Errorf(router.BadRequest,
			"%s: that SteamID is cut short or mistyped; it must look like [U:1:22202], STEAM_0:0:11101 or 76561197960287930", field)
	}
	if trimmed := strings.TrimSpace(text); trimmed != "" {
		text = trimmed
	}
	return Named(text), nil
}

// Named selects the people with a text in their name, in any case.
func Named(part string) Who { return Who{name: fold(part)} }

// IsByName reports whether w selects by a part of a name.
func (w Who) IsByName() bool { return w.name != "" }

// Address returns the IP address that the name is, or "". Players do take those for names.
func (w Who) Address() string {
	host, _, _ := strings.Cut(w.name, ":")
	if _, err := netip.ParseAddr(host); err != nil {
		return ""
	}
	return host
}

// Misreading is a note for a search that found nobody, if its text was hardly meant as a name.
func (w Who) Misreading() string {
	const taken = "That was taken for a part of a name. "
	if w.Address() != "" {
		return taken + "Addresses of visits are not recorded; get_live_state has those of who is on, and list_bans those that are banned."
	}
	if number, err := strconv.ParseUint(strings.TrimPrefix(w.name, "#"), 10, 32); err == nil {
		return taken + fmt.Sprintf("If it is an account's number, write %s; a userid is not searched for.", steamid.ID(number))
	}
	return ""
}

// Match reports whether p is selected.
func (w Who) Match(p Person) bool {
	if w.SteamID != 0 {
		return p.SteamID == w.SteamID
	}
	return strings.Contains(fold(p.Name), w.name)
}

// A Filter selects events by what they hold. It looks only at what Screen shows
// to Role, so that nobody can learn what is hidden from them by searching for it.
type Filter struct {
	Player Who
	// Text is a part, in any case, of any string but a person's name or id.
	Text   string
	Role   access.Role
	Screen Screen

	// except leaves out the events that name one of these accounts.
	except []steamid.ID
}

func (f Filter) empty() bool { return f.Player == Who{} && f.Text == "" }

// match needs Text to be folded.
func (f Filter) match(e Event) bool {
	if f.empty() {
		return true
	}
	if f.surelyLacks(e.Payload) {
		return false
	}
	shown := factsOf(e.Action, f.Screen.Payload(e, f.Role))
	return (f.Player == Who{} || slices.ContainsFunc(shown.people, f.Player.Match)) &&
		(f.Text == "" || slices.ContainsFunc(shown.texts, func(text string) bool { return strings.Contains(fold(text), f.Text) })) &&
		!slices.ContainsFunc(shown.people, func(p Person) bool { return slices.Contains(f.except, p.SteamID) })
}

// surelyLacks spares most events their decoding. Without escapes and paths, each
// string that is shown stands in the JSON as it is, but for a hidden address.
func (f Filter) surelyLacks(payload []byte) bool {
	if bytes.ContainsAny(payload, `\/`) {
		return false
	}
	if id := f.Player.SteamID; id != 0 && !id.MayBeIn(payload) {
		return true
	}
	if f.Text == "" && f.Player.name == "" {
		return false
	}
	whole := fold(string(payload))
	lacks := func(part string) bool {
		return !strings.Contains(whole, part) && !strings.ContainsAny(part, "[]") && !strings.Contains(withheldAddress, part)
	}
	return lacks(f.Text) || lacks(f.Player.name)
}
