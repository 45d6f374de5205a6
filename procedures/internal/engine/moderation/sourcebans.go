package moderation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/console"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

// SourceBans is the main plugin of SourceBans++ on a server. It keeps bans in a
// database of its own, and puts one on the engine's list only for a few minutes.
type SourceBans struct {
	// File is empty if it is not installed.
	File    string
	Running bool

	link *plugin.Link
}

// FindSourceBans looks among the server's plugins. Its cvar would not do, as that outlives the plugin.
func FindSourceBans(ctx context.Context, link *plugin.Link) (SourceBans, error) {
	found := SourceBans{link: link}
	plugins, err := link.Plugins(ctx)
	if err != nil {
		// A game without SourceMod has no such plugin, and can still ban.
		if version, consoleErr := link.Console(ctx, "sm version"); consoleErr == nil && console.Lacks(version.Text, "sm") {
			return found, nil
		}
		return found, err
	}
	for _, p := range plugins {
		if !found.Running && (p.Name == "SourceBans++: Main Plugin" || path.Base(p.File) == "sbpp_main.smx") {
			found.File, found.Running = p.File, p.Status == "running"
		}
	}
	return found, nil
}

// A SourceBan is a row of the database.
type SourceBan struct {
	Type    int    `json:"type"` // 0 bans AuthID, and 1 bans IP
	AuthID  string `json:"authid"`
	IP      string `json:"ip"`
	Name    string `json:"name"`
	Reason  string `json:"reason"`
	Admin   string `json:"admin"`
	Created int64  `json:"created"` // in seconds since 1970, as Ends is
	Ends    int64  `json:"ends"`
	Length  int    `json:"length"` // in seconds; 0 is for good
}

// A BanQuery selects bans that are in force, newest first.
type BanQuery struct {
	SteamID       steamid.ID
	Name          string
	Offset, Limit int
}

// Bans reads the database through the bridge plugin.
func (s SourceBans) Bans(ctx context.Context, q BanQuery) ([]SourceBan, error) {
	request := map[string]any{"from": q.Offset + 1, "limit": q.Limit, "name": q.Name}
	if q.SteamID != 0 {
		request["steamid"] = q.SteamID.Steam2()
	}
	reply, err := s.link.Send(ctx, "sourcebans", request)
	switch {
	case err != nil:
		return nil, errors.New("the bridge plugin, which reads it, does not answer")
	case strings.HasPrefix(reply.Error, "Unknown action"):
		return nil, errors.New("this build of the bridge plugin cannot read it, and `sourcemod-mcp init` updates that")
	case !reply.OK:
		return nil, DatabaseError{reply.Error}
	}
	var data struct{ Bans []SourceBan }
	if err := json.Unmarshal(reply.Data, &data); err != nil {
		return nil, fmt.Errorf("the bridge plugin's answer is malformed: %w", err)
	}
	return data.Bans, nil
}

// A DatabaseError is a failed read. Its text leaves out Detail, which can name the database's host and user.
type DatabaseError struct{ Detail string }

func (DatabaseError) Error() string { return "it refused or did not answer, or the server hibernates" }
