package game

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/notify"
)

// Notify has the news of every server posted to a webhook, once the jobs start.
func (f *Fleet) Notify(webhook string, topics []string) {
	outbox := notify.NewOutbox(notify.Webhook(webhook), f.opts.Log)
	f.opts.Jobs.add(outbox.Run)
	for _, s := range f.all {
		source := notify.Source{Server: s.Name, Topics: topics, Screen: s.Screen, Outbox: outbox}
		var from time.Time
		f.opts.Jobs.onStart(func() { from = time.Now() })
		// The step lasts until the end, and is repeated only if the store fails.
		f.opts.Jobs.Every(time.Minute, s.Log, "follow events for notify", func(ctx context.Context) error {
			if err := s.Collector.CatchUp(ctx); err != nil {
				return err
			}
			defer func() { from = time.Now() }()
			return source.Follow(ctx, s.Feed, from)
		})
	}
}
