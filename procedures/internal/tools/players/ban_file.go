package players

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxBanFileBytes is room for over 100,000 bans.
const maxBanFileBytes = 4 << 20

// savedBans returns none where the file cannot be read, as on a server that is reached by RCON alone.
func (t Tools) savedBans(ctx context.Context) []steamid.ID {
	file, err := t.files.At(ctx, workspace.Cfg, moderation.BanFile)
	if err != nil {
		return nil
	}
	text, _ := file.ReadAtMost(ctx, maxBanFileBytes)
	return moderation.SavedBans(text)
}

func (t Tools) editBanFile(ctx context.Context, edit func(text []byte) []byte) error {
	file, err := t.files.At(ctx, workspace.Cfg, moderation.BanFile)
	if err != nil {
		return err
	}
	return file.Update(ctx, func(old *workspace.Content) (*workspace.Content, error) {
		return &workspace.Content{Data: edit(old.Bytes())}, nil
	})
}
