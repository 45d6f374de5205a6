package observe

import (
	"cmp"
	"context"
	"iter"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type streamEventsInput struct {
	game.Target
	Actions     []string `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions, and gaps."`
	LastEventID string   `json:"lastEventId,omitempty" validate:"max=20" jsonschema_description:"An event's id, or the cursor of get_recent_events: the stream starts after it. Default: from now."`
}

func (t Tools) Stream(ctx context.Context, in streamEventsInput) (iter.Seq2[router.Update[GameEvent], error], error) {
	resumed, err := strconv.ParseUint(cmp.Or(in.LastEventID, "0"), 10, 63)
	if err != nil {
		return nil, router.Errorf(router.BadRequest, "lastEventId: must be the id of an event, not %q", in.LastEventID)
	}
	if err := t.collector.CatchUp(ctx); err != nil {
		return nil, err
	}
	// An id from the future is one from a store that has since been deleted.
	after := t.feed.State().LastID
	if in.LastEventID != "" {
		after = min(after, int64(resumed))
	}
	return func(yield func(router.Update[GameEvent], error) bool) {
		defer t.collector.Follow()()
		if in.LastEventID == "" && !yield(router.Update[GameEvent]{ID: strconv.FormatInt(after, 10), Bookmark: true}, nil) {
			return
		}
		for e, err := range t.feed.Follow(ctx, after) {
			if err == nil && e.Action != events.Gap && !events.Actions(in.Actions).Match(e) {
				continue
			}
			if !yield(router.Update[GameEvent]{ID: strconv.FormatInt(e.ID, 10), Data: t.showEvent(e, access.RoleOf(ctx))}, err) {
				return
			}
		}
	}, nil
}

type getTrendInput struct {
	game.Target
	Hours int `json:"hours,omitempty" default:"6" validate:"min=1,max=720" jsonschema_description:"How far back."`
}

type Trend struct {
	StepSeconds int            `json:"stepSeconds"`
	Points      []events.Point `json:"points" jsonschema_description:"One for each step, oldest first; the last is the present one."`
}

func (t Tools) Trend(ctx context.Context, in getTrendInput) (Trend, error) {
	points, step, err := t.feed.Trend(ctx, time.Duration(in.Hours)*time.Hour)
	return Trend{StepSeconds: int(step.Seconds()), Points: points}, err
}
