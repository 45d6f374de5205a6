package moderation

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Keeper is what holds a ban and enforces it.
type Keeper string

// The keepers. Their values are stored.
const (
	ByEngine     Keeper = "engine"
	BySourceBans Keeper = "sourcebans"
)

// An EngineBan is a line of one of the engine's lists, which say nothing else of a ban.
type EngineBan struct {
	// Target is a SteamID as the game spells it, or an address.
	Target string
	// Minutes is 0 for a permanent ban.
	Minutes float64
}

// An EngineList is the bans of SteamIDs or of addresses.
type EngineList struct {
	Bans []EngineBan
	// Doubt says why there may be others. It is mostly nil.
	Doubt error
}

func (l EngineList) find(account steamid.ID) (_ EngineBan, found bool) {
	for _, ban := range l.Bans {
		if isAccount(ban.Target, account) {
			return ban, true
		}
	}
	return EngineBan{}, false
}

// ReadIDBans returns the engine's bans of SteamIDs.
func ReadIDBans(ctx context.Context, link *plugin.Link) (EngineList, error) {
	return readEngineList(ctx, link, "ID")
}

// ReadAddressBans returns the engine's bans of addresses.
func ReadAddressBans(ctx context.Context, link *plugin.Link) (EngineList, error) {
	return readEngineList(ctx, link, "IP")
}

func readEngineList(ctx context.Context, link *plugin.Link, kind string) (EngineList, error) {
	command := "list" + strings.ToLower(kind)
	printed, err := link.Console(ctx, command)
	if err != nil {
		return EngineList{}, err
	}
	bans, promised, headed := parseEngineList(printed.Text, kind)
	list := EngineList{Bans: bans}
	switch {
	case printed.Truncated:
		list.Doubt = router.Errorf(router.PreconditionFailed, "the ban list is too long to read over the socket; use rcon_exec")
	case !headed:
		list.Doubt = router.Errorf(router.PreconditionFailed, "the server's %s command printed no ban list; a plugin may have replaced it", command)
	case promised != len(bans):
		list.Doubt = router.Errorf(router.PreconditionFailed, "the server's %s command counts %d bans, of which %d could be read", command, promised, len(bans))
	}
	return list, nil
}

var (
	listHeading = regexp.MustCompile(`^(I[DP]) filter list: *(\d*)`)
	// The engine pads the parts of an address with spaces.
	listEntry = regexp.MustCompile(`^(\d+)\s+(\S+|[\d. ]+?)\s+:\s+(?:permanent|(\d+(?:\.\d+)?) min)$`)
)

// parseEngineList takes only lines that are numbered in order, as any log line can stray among them.
func parseEngineList(text, kind string) (bans []EngineBan, promised int, headed bool) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if m := listHeading.FindStringSubmatch(line); m != nil && m[1] == kind && !headed {
			promised, _ = strconv.Atoi(m[2]) // "empty" has no number
			headed = true
		} else if m := listEntry.FindStringSubmatch(line); m != nil && len(bans) < promised && m[1] == strconv.Itoa(len(bans)+1) {
			minutes, _ := strconv.ParseFloat(m[3], 64) // nor has "permanent"
			bans = append(bans, EngineBan{Target: strings.ReplaceAll(m[2], " ", ""), Minutes: minutes})
		}
	}
	return bans, promised, headed
}
