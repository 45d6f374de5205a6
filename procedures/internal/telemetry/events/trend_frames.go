package events

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
)

// Hitch is the bridge plugin's event for a long frame.
const Hitch = "hitch"

// hitchPause bounds the cost of a plugin that emits hitch events of its own.
const hitchPause = 5 * time.Second

// noteFramesAtHitches does not wait for the minute's end, because a crash takes the game's figures with it.
func (c *Collector) noteFramesAtHitches(ctx context.Context) {
	for {
		select {
		case <-c.hitched:
			_ = c.NoteFrames(ctx) // the call of each minute meets the same fault, and logs it
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(hitchPause):
		case <-ctx.Done():
		}
	}
}

// NoteFrames stores for the trend the frame times of the last minutes. A game
// that cannot be reached, or cannot time its frames, leaves a hole in the chart.
func (c *Collector) NoteFrames(ctx context.Context) error {
	reading, _ := frames.Read(ctx, c.link)
	now := time.Now()
	for _, minute := range reading.Minutes {
		if err := c.feed.noteFrames(ctx, reading.Start(minute, now), minute.Times); err != nil {
			return err
		}
	}
	return nil
}

// noteFrames keeps the percentiles of the reading with more frames, and the worse of the other
// figures: a minute is read while it runs, and a reloaded bridge plugin knows only the rest of it.
func (f *Feed) noteFrames(ctx context.Context, at time.Time, times frames.Times) error {
	_, err := f.db.Write.ExecContext(ctx, `
		INSERT INTO trends (server, minute, frames, frame_p50_ms, frame_p99_ms, frame_max_ms, hitches) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET
			frames       = max(frames, excluded.frames),
			frame_p50_ms = iif(excluded.frames >= frames, excluded.frame_p50_ms, frame_p50_ms),
			frame_p99_ms = iif(excluded.frames >= frames, excluded.frame_p99_ms, frame_p99_ms),
			frame_max_ms = max(coalesce(frame_max_ms, 0), excluded.frame_max_ms),
			hitches      = max(coalesce(hitches, 0), excluded.hitches)`,
		f.server, minuteOf(at), times.Count, times.P50Ms, times.P99Ms, times.MaxMs, times.Hitches)
	return err
}
