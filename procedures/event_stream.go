package procedures

import (
	"cmp"
	"context"
	"iter"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const defaultTrendHours = 6

type streamEventsInput struct {
	target
	Actions     []string `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions, and gaps."`
	LastEventID string   `json:"lastEventId,omitempty" validate:"max=20" jsonschema_description:"An event's id, or the cursor of get_recent_events: the stream starts after it. Default: from now."`
}

func streamEvents(ctx context.Context, s *gameServer, in streamEventsInput) (iter.Seq2[router.Update[gameEvent], error], error) {
	resumed, err := strconv.ParseUint(cmp.Or(in.LastEventID, "0"), 10, 63)
	if err != nil {
		return nil, router.Errorf(router.BadRequest, "lastEventId: must be the id of an event, not %q", in.LastEventID)
	}
	if err := s.collector.CatchUp(ctx); err != nil {
		return nil, err
	}
	// An id from the future is one from a store that has since been deleted.
	after := s.feed.State().LastID
	if in.LastEventID != "" {
		after = min(after, int64(resumed))
	}
	return func(yield func(router.Update[gameEvent], error) bool) {
		defer s.collector.Watch()()
		if in.LastEventID == "" && !yield(bookmark[gameEvent](after), nil) {
			return
		}
		for e, err := range s.feed.Follow(ctx, after) {
			if err == nil && e.Action != events.Gap && !events.Actions(in.Actions).Match(e) {
				continue
			}
			if !yield(router.Update[gameEvent]{ID: strconv.FormatInt(e.ID, 10), Data: s.showEvent(e, roleOf(ctx))}, err) {
				return
			}
		}
	}, nil
}

func bookmark[T any](id int64) router.Update[T] {
	return router.Update[T]{ID: strconv.FormatInt(id, 10), Bookmark: true}
}

type getTrendInput struct {
	target
	Hours *int `json:"hours,omitempty" validate:"omitnil,min=1,max=720" jsonschema_description:"How far back. Default 6."`
}

type trend struct {
	StepSeconds int            `json:"stepSeconds"`
	Points      []events.Point `json:"points" jsonschema_description:"One for each step, oldest first; the last is the present one."`
}

func getTrend(ctx context.Context, s *gameServer, in getTrendInput) (trend, error) {
	points, step, err := s.feed.Trend(ctx, time.Duration(*cmp.Or(in.Hours, new(defaultTrendHours)))*time.Hour)
	return trend{StepSeconds: int(step.Seconds()), Points: points}, err
}
