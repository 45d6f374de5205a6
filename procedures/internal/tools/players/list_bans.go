package players

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

const ListBansDoc = "List the bans in force, the engine's and then those of SourceBans++: who, why, by whom and until when. " +
	"Unless complete is true, there may be others." + brief.Advice

type listBansInput struct {
	game.Target
	Player string `json:"player,omitempty" validate:"max=200" jsonschema_description:"A SteamID, an address, or part of a name."`
	Limit  int    `json:"limit,omitempty" default:"50" validate:"min=1,max=200"`
	Offset int    `json:"offset,omitempty" validate:"min=0,max=10000000" jsonschema_description:"Bans to skip."`
	brief.Option
}

type BanList struct {
	Complete   bool   `json:"complete" jsonschema_description:"Every list could be read. If not, note says why."`
	Count      int    `json:"count"`
	Bans       []Ban  `json:"bans"`
	More       bool   `json:"more" jsonschema_description:"Raise offset by count to get the rest."`
	SourceBans bool   `json:"sourceBans" jsonschema_description:"SourceBans++ runs, so new bans go there."`
	Note       string `json:"note,omitempty"`
	brief.Result
}

func (t Tools) ListBans(ctx context.Context, in listBansInput) (BanList, error) {
	who, err := events.ParseWho("player", in.Player)
	if err != nil {
		return BanList{}, err
	}
	if err := t.collector.CatchUp(ctx); err != nil {
		return BanList{}, err
	}
	return t.readBans(ctx, who, in)
}

// A banSearch gathers one page from the lists of each keeper.
type banSearch struct {
	Tools
	who     events.Who
	records map[string]events.BanRecord
	doubts  []string
	// unloaded counts the selected bans that are saved, but not on the game's list.
	unloaded int
}

func (t Tools) readBans(ctx context.Context, who events.Who, in listBansInput) (BanList, error) {
	records, err := t.feed.BanRecords(ctx)
	if err != nil {
		return BanList{}, err
	}
	s := &banSearch{Tools: t, who: who, records: records}
	bans, err := s.ofEngine(ctx)
	if err != nil {
		return BanList{}, err
	}
	skipped := min(in.Offset, len(bans))
	bans = bans[skipped:]

	sourceBans, err := moderation.FindSourceBans(ctx, t.link)
	switch {
	case err != nil:
		s.doubts = append(s.doubts, "The server did not list its plugins, so it is not known whether SourceBans++ keeps other bans.")
	case sourceBans.Running:
		query := moderation.BanQuery{SteamID: who.SteamID, Offset: in.Offset - skipped, Limit: max(1, in.Limit+1-len(bans))}
		if who.SteamID == 0 {
			query.Name = strings.TrimSpace(in.Player)
		}
		if who.Address() != "" {
			s.doubts = append(s.doubts, "The bans of SourceBans++ cannot be searched by address; list them all, or use its website.")
		}
		bans = append(bans, s.ofSourceBans(ctx, sourceBans, query)...)
	case sourceBans.File != "":
		s.doubts = append(s.doubts, "SourceBans++ is installed but does not run, so the bans in its database are neither enforced nor listed.")
	}

	list := BanList{Complete: len(s.doubts) == 0, More: len(bans) > in.Limit, SourceBans: sourceBans.Running}
	list.Bans = bans[:min(len(bans), in.Limit)]
	for i := range list.Bans {
		if err := s.name(ctx, &list.Bans[i]); err != nil {
			return BanList{}, err
		}
		list.Bans[i].noteUnknown()
	}
	notes := s.doubts
	if s.unloaded > 0 {
		notes = append(notes, fmt.Sprintf("%[1]s has %[2]d more that the game has not loaded, so they are not in force; `exec %[1]s` loads them.", moderation.BanFile, s.unloaded))
	}
	if list.SourceBans && slices.ContainsFunc(list.Bans, func(b Ban) bool { return b.Keeper == moderation.ByEngine && !b.Permanent && b.By == "" }) {
		notes = append(notes, "SourceBans++ also puts a banned player who tries to join on the engine's list for a few minutes, with no reason.")
	}
	if len(list.Bans) == 0 && who.IsByName() && who.Address() == "" {
		notes = append(notes, cmp.Or(who.Misreading(), "A ban has one name. find_player goes by all that a player has used, and shows their bans."))
	}
	list.Count, list.Note = len(list.Bans), strings.Join(notes, " ")
	return list, nil
}

// ofEngine returns the engine's bans: those with a record first, from the newest.
func (s *banSearch) ofEngine(ctx context.Context) (bans []Ban, err error) {
	ids, err := moderation.ReadIDBans(ctx, s.link)
	if err != nil {
		return nil, err
	}
	addresses, err := moderation.ReadAddressBans(ctx, s.link)
	if err != nil {
		return nil, err
	}
	for _, doubt := range []error{ids.Doubt, addresses.Doubt} {
		if doubt != nil {
			s.doubts = append(s.doubts, fmt.Sprintf("Some bans may be missing: %s.", doubt))
		}
	}
	if ids.Doubt == nil {
		s.unloaded = s.countSelected(ids.Lacks(s.savedBans(ctx)))
	}
	nameless := 0
	for i, listed := range slices.Concat(ids.Bans, addresses.Bans) {
		ban := engineBan(listed, i >= len(ids.Bans), s.records[events.BanTarget(listed.Target)])
		if s.who.IsByName() && s.who.Address() == "" {
			if err := s.name(ctx, &ban); err != nil {
				return nil, err
			}
			if ban.Name == "" {
				nameless++
			}
		}
		if s.selects(ban) {
			bans = append(bans, ban)
		}
	}
	if nameless > 0 {
		s.doubts = append(s.doubts, fmt.Sprintf("No name is known for %d of the bans, so only a SteamID or an address finds those.", nameless))
	}
	slices.SortStableFunc(bans, newestFirst)
	return bans, nil
}

// ofSourceBans falls back on our records of its bans, if its database cannot be read.
func (s *banSearch) ofSourceBans(ctx context.Context, sourceBans moderation.SourceBans, query moderation.BanQuery) (bans []Ban) {
	rows, err := sourceBans.Bans(ctx, query)
	for _, row := range rows {
		bans = append(bans, sourceBan(row, s.records[events.BanTarget(row.AuthID)]))
	}
	if err == nil {
		return bans
	}
	why := err.Error()
	if failed, ok := errors.AsType[moderation.DatabaseError](err); ok && access.CallerIs(ctx, access.Admin) {
		why = s.screen.Mask.Prose(failed.Detail)
	}
	s.doubts = append(s.doubts, "SourceBans++ keeps this server's bans, and its database could not be read ("+why+"). "+
		"Of its bans, only those seen being made on this server are listed, and they may have been lifted since. Its website has them all.")
	for _, record := range s.records {
		if ban := recordedBan(record); record.Keeper == moderation.BySourceBans && !ban.expired() && s.selects(ban) {
			bans = append(bans, ban)
		}
	}
	slices.SortFunc(bans, func(a, b Ban) int { return cmp.Or(newestFirst(a, b), cmp.Compare(a.SteamID, b.SteamID)) })
	return bans[min(query.Offset, len(bans)):]
}

func (s *banSearch) selects(ban Ban) bool {
	id, _ := steamid.Parse(ban.SteamID)
	return s.who.Match(events.Person{Name: ban.Name, SteamID: id}) || ban.Address != "" && ban.Address == s.who.Address()
}

func (s *banSearch) countSelected(accounts []steamid.ID) (count int) {
	for _, account := range accounts {
		if s.selects(Ban{SteamID: account.String()}) {
			count++
		}
	}
	return count
}

// name gives a ban that has no name the last one that its account was seen with.
func (s *banSearch) name(ctx context.Context, ban *Ban) (err error) {
	if id, ok := steamid.Parse(ban.SteamID); ok && ban.Name == "" {
		ban.Name, err = s.feed.LastName(ctx, events.Who{SteamID: id})
	}
	return err
}

func newestFirst(a, b Ban) int { return b.At.Compare(a.At) }
