package events

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

// PlayerModerated is the action of a ban, kick, mute or gag that SourceMod saw, or of its lifting.
const PlayerModerated = "player_moderated"

// A Sanction is the payload of [PlayerModerated].
type Sanction struct {
	Kind    string            `json:"kind"`
	Name    string            `json:"name"`
	SteamID string            `json:"steamid"`
	Address string            `json:"address"` // of a ban by address
	Reason  string            `json:"reason"`
	Minutes *int              `json:"minutes"`
	Keeper  moderation.Keeper `json:"keeper"`

	// Both are empty for the console, and for a plugin that acts by itself.
	AdminName    string `json:"admin_name"`
	AdminSteamID string `json:"admin_steamid"`

	Plugin string `json:"plugin"` // of an event that some plugin made under this name
}

// Sanction reads the payload, if the event is the bridge plugin's own [PlayerModerated].
func (e Event) Sanction() (s Sanction, ok bool) {
	ok = e.Action == PlayerModerated && json.Unmarshal(e.Payload, &s) == nil && s.Plugin == ""
	return s, ok
}

// Console is who acted, where that was no player.
const Console = "the console or a plugin"

// By says who acted.
func (s Sanction) By() string {
	if s.AdminName == "" && s.AdminSteamID == "" {
		return Console
	}
	return s.AdminName + " " + s.AdminSteamID
}

// A BanRecord is what was seen of a ban when it was made. It does not say that the ban is still in force.
type BanRecord struct {
	// Target is a SteamID in the form [U:1:N], or an address.
	Target           string
	Name, Reason, By string
	Keeper           moderation.Keeper
	At               time.Time
	Minutes          int // 0 is for good
}

// BanTarget gives a SteamID in any form, or an address, the form of [BanRecord.Target].
func BanTarget(text string) string {
	if id, ok := steamid.Parse(text); ok {
		return id.String()
	}
	return text
}

// NoteBan keeps the record of a ban, in place of any earlier one of its target.
func (f *Feed) NoteBan(ctx context.Context, ban BanRecord) error {
	return f.db.Update(ctx, func(tx *sql.Tx) error { return f.noteBan(ctx, tx, ban) })
}

// NoteUnban forgets the record of a ban.
func (f *Feed) NoteUnban(ctx context.Context, target string) error {
	return f.db.Update(ctx, func(tx *sql.Tx) error { return f.noteUnban(ctx, tx, target) })
}

func (f *Feed) noteBan(ctx context.Context, tx *sql.Tx, b BanRecord) error {
	_, err := tx.ExecContext(ctx, `REPLACE INTO bans (server, target, name, reason, admin, keeper, at, minutes) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		f.server, b.Target, b.Name, b.Reason, b.By, b.Keeper, b.At.UnixMilli(), b.Minutes)
	return err
}

func (f *Feed) noteUnban(ctx context.Context, tx *sql.Tx, target string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM bans WHERE server = ? AND target = ?`, f.server, target)
	return err
}

// noteBans keeps the records up to date with the bans that the game reports.
func (f *Feed) noteBans(ctx context.Context, tx *sql.Tx, events []Event) (err error) {
	for _, e := range events {
		s, ok := e.Sanction()
		if !ok {
			continue
		}
		switch target := cmp.Or(s.Address, BanTarget(s.SteamID)); {
		case s.Kind == "ban" && s.Minutes != nil:
			err = f.noteBan(ctx, tx, BanRecord{Target: target, Name: s.Name, Reason: s.Reason, By: s.By(), Keeper: s.Keeper, At: e.At, Minutes: *s.Minutes})
		case s.Kind == "unban":
			err = f.noteUnban(ctx, tx, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// BanRecords returns the record of the latest ban of each target.
func (f *Feed) BanRecords(ctx context.Context) (map[string]BanRecord, error) {
	rows, err := f.db.Read.QueryContext(ctx, `SELECT target, name, reason, admin, keeper, at, minutes FROM bans WHERE server = ?`, f.server)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	records := map[string]BanRecord{}
	for rows.Next() {
		var (
			b  BanRecord
			at int64
		)
		if err := rows.Scan(&b.Target, &b.Name, &b.Reason, &b.By, &b.Keeper, &at, &b.Minutes); err != nil {
			return nil, err
		}
		b.At = time.UnixMilli(at).UTC()
		records[b.Target] = b
	}
	return records, rows.Err()
}
