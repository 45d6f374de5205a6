package handles

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// levelTime keeps a frozen game from holding up a caller to whom the level is an extra.
const levelTime = 2 * time.Second

// A level is the slots that a few new handles get in SourceMod's table. Under a leak they lie
// just past all open handles, so they tell the total without a dump, though not whose they are.
type level struct {
	// Median follows the total, and passes over a few slots that were freed long after they were taken.
	Median int
	// Highest is the safer guess at what a dump would cost.
	Highest int
}

// readLevel reports false if the game does not answer, or has no bridge plugin that tells the level.
func readLevel(ctx context.Context, link *plugin.Link) (l level, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, levelTime)
	defer cancel()
	reply, err := link.Send(ctx, "handle_level", nil)
	ok = err == nil && reply.OK && json.Unmarshal(reply.Data, &l) == nil
	return l, ok
}
