package players

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

type Ban struct {
	SteamID   string            `json:"steamid,omitempty"`
	Address   string            `json:"address,omitempty" jsonschema_description:"Of a ban by address."`
	Name      string            `json:"name,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	By        string            `json:"by,omitempty"`
	At        time.Time         `json:"at,omitzero"`
	Permanent bool              `json:"permanent"`
	Minutes   int               `json:"minutes,omitempty"`
	Until     time.Time         `json:"until,omitzero"`
	Keeper    moderation.Keeper `json:"keeper" validate:"oneof=engine sourcebans"`
	Unknown   []string          `json:"unknown,omitempty" jsonschema_description:"Those of name, reason, by, at and until that nothing recorded."`
}

func (b Ban) expired() bool { return !b.Permanent && b.Until.Before(time.Now()) }

func (b *Ban) noteUnknown() {
	for _, field := range []struct {
		name  string
		known bool
	}{
		// A ban whose making was seen may have had no reason.
		{"name", b.Name != ""}, {"reason", b.Reason != "" || !b.At.IsZero()}, {"by", b.By != ""},
		{"at", !b.At.IsZero()}, {"until", b.Permanent || !b.Until.IsZero()},
	} {
		if !field.known {
			b.Unknown = append(b.Unknown, field.name)
		}
	}
}

func recordedBan(r events.BanRecord) Ban {
	ban := Ban{SteamID: r.Target, Name: r.Name, Reason: r.Reason, By: r.By, At: r.At, Permanent: r.Minutes == 0, Minutes: r.Minutes, Keeper: r.Keeper}
	if !ban.Permanent {
		ban.Until = r.At.Add(time.Duration(r.Minutes) * time.Minute)
	}
	return ban
}

// engineBan takes its details from the record only if that is of the same ban, and not of an earlier one.
func engineBan(listed moderation.EngineBan, byAddress bool, record events.BanRecord) Ban {
	ban := recordedBan(record)
	// A game may list a ban's length, or what is left of it.
	sameLength := listed.Minutes == float64(ban.Minutes) || listed.Minutes > 0 && !ban.Permanent && math.Abs(listed.Minutes-time.Until(ban.Until).Minutes()) < 1
	if record.Keeper != moderation.ByEngine || ban.expired() || !sameLength {
		ban = Ban{Name: record.Name, Permanent: listed.Minutes == 0, Minutes: int(math.Ceil(listed.Minutes)), Keeper: moderation.ByEngine}
	}
	if ban.SteamID = events.BanTarget(listed.Target); byAddress {
		ban.SteamID, ban.Address = "", listed.Target
	}
	return ban
}

// sourceBan takes from the record who made a ban through us, which to SourceBans++ was the console.
func sourceBan(row moderation.SourceBan, record events.BanRecord) Ban {
	ban := Ban{
		SteamID: events.BanTarget(row.AuthID), Name: row.Name, Reason: row.Reason, By: row.Admin, At: time.Unix(row.Created, 0).UTC(),
		Permanent: row.Length == 0, Minutes: row.Length / 60, Keeper: moderation.BySourceBans,
	}
	if row.Type == 1 {
		ban.SteamID, ban.Address = "", row.IP
	}
	if !ban.Permanent {
		ban.Until = time.Unix(row.Ends, 0).UTC()
	}
	byConsole := row.Admin == "" || strings.EqualFold(row.Admin, "CONSOLE")
	sameReason := row.Reason == record.Reason || row.Reason == `"`+record.Reason+`"`
	if byConsole && record.Keeper == moderation.BySourceBans && record.Minutes == ban.Minutes && sameReason {
		ban.By, ban.Reason = record.By, record.Reason
	}
	return ban
}

// recordBan keeps who made a ban and why, or forgets one that was lifted. It returns a warning if it cannot.
func (t Tools) recordBan(ctx context.Context, request moderation.Request, plan *moderation.Plan) (warning string) {
	if plan.Keeper == "" {
		return ""
	}
	// The game's own report of this ban names no admin, so it must not come after ours.
	err := t.collector.CatchUp(ctx)
	if request.Action == "unban" {
		err = cmp.Or(err, t.feed.NoteUnban(ctx, plan.Account.String()))
	} else {
		record := events.BanRecord{
			Target: plan.Account.String(), Reason: t.screen.Mask.Prose(strings.TrimSpace(request.Reason)), By: access.CallerOf(ctx).Name,
			Keeper: plan.Keeper, At: time.Now(), Minutes: *request.Minutes,
		}
		if plan.Keeper == moderation.BySourceBans {
			record.Reason = cmp.Or(record.Reason, moderation.DefaultBanReason)
		}
		if plan.Player != nil {
			record.Name = plan.Player.Name
		} else {
			record.Name, _ = t.feed.LastName(ctx, events.Who{SteamID: plan.Account}) // the ban matters more than the name
		}
		err = cmp.Or(err, t.feed.NoteBan(ctx, record))
	}
	if err != nil {
		return "Who did this and why could not be stored in dataDir."
	}
	return ""
}
