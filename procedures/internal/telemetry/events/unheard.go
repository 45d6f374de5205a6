package events

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// unheardSwitch names, among the pauses, the times that ended with a new start of the bridge
// plugin. What its forerunner still held is lost, as is what happened with neither loaded.
const unheardSwitch = "unheard"

const uncollected = "Any events that sourcemod-mcp had not collected by then are missing."

func (f *Feed) noteUnheard(ctx context.Context, tx *sql.Tx, before, after State) error {
	if before.boot == "" || before.boot == after.boot {
		return nil
	}
	// Only chat, joins and maps are sure to have come from the plugin.
	from, recent := after.bootHeardAt, f.Recent()
	if len(recent.people) > 0 {
		from = recent.people[len(recent.people)-1].At
	} else if len(recent.buffer) > 0 {
		from = recent.buffer[0].At
	}
	to := after.bootHeardAt.UnixMilli()
	_, err := tx.ExecContext(ctx, `INSERT INTO pauses VALUES (?, ?, ?, ?, ?)`, f.server, unheardSwitch, before.LastID, min(from.UnixMilli(), to), to)
	return err
}

// UnheardNote says if events between two times may have gone with an earlier start of the bridge plugin. A zero time is no bound.
func (f *Feed) UnheardNote(ctx context.Context, since, until time.Time) (string, error) {
	times, err := f.pauses(ctx, unheardSwitch, since, until)
	if len(times) == 0 {
		return "", err
	}
	last := times[len(times)-1]
	note := fmt.Sprintf("The game or its bridge plugin started anew between %s and %s", last.From.Format(time.RFC3339), last.To.Format(time.RFC3339))
	if len(times) > 1 {
		note += fmt.Sprintf(", the latest of %d such times", len(times))
	}
	return note + ". " + uncollected, nil
}

// RestartNote is [Feed.UnheardNote] for a start of the plugin from which no event has come yet.
func (f *Feed) RestartNote(now plugin.Status) string {
	var ping struct{ Boot string }
	_ = json.Unmarshal(now.Ping, &ping) // a plugin that does not answer has none
	if heard := f.State().boot; heard == "" || ping.Boot == "" || ping.Boot == heard {
		return ""
	}
	return "The game or its bridge plugin has started anew since its last event. " + uncollected
}
