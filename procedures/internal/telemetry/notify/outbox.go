// Package notify tells a chat channel when a game goes down or comes back, lags, or has a new kind of error.
//
// A URL whose path is like /api/webhooks/… gets Discord's payload, and any other gets Slack's. A
// post that fails is tried again, unless the service rejects it.
package notify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	// spacing is the least time between posts. Slack allows one a second.
	spacing = 2 * time.Second
	// A post that fails is tried again after twice as long each time, up to longestRetry.
	longestRetry = 5 * time.Minute
	// repeatAfter is how long repeats of a notice are held, to go as one.
	repeatAfter = 10 * time.Minute

	maxWaiting   = 200
	maxLineBytes = 450
	// maxPostBytes leaves room under Discord's 2,000 characters for a line that doubles when it is made inert.
	maxPostBytes = 950
	// lastPostTime lets a process that is about to exit deliver its news.
	lastPostTime = 2 * time.Second
)

// A notice is one line of news. Those with the same key are repeats of each other.
type notice struct {
	key, text string
	// Notices of one story are posted in order, so that the last word on a server is the true one.
	story string
	count int
}

func (n notice) line() string {
	if n.count > 1 {
		return fmt.Sprintf("%s (the latest of %d)", n.text, n.count)
	}
	return n.text
}

// An Outbox posts the notices of all servers to one webhook.
type Outbox struct {
	webhook Webhook
	client  *http.Client
	log     *slog.Logger

	mu       sync.Mutex
	waiting  []notice // by their latest repeat, oldest first
	postedAt map[string]time.Time
	notUntil time.Time
	failures int
}

// NewOutbox returns an outbox that posts only while [Outbox.Run] runs.
func NewOutbox(webhook Webhook, log *slog.Logger) *Outbox {
	// A redirect would turn the post into a GET, which succeeds and tells nobody.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Outbox{webhook: webhook, client: client, log: log, postedAt: map[string]time.Time{}}
}

func (o *Outbox) add(key, story, text string) {
	n := notice{key, textfile.Cut(strings.Join(strings.Fields(text), " "), maxLineBytes, "…"), story, 1}
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := o.find(key); i >= 0 {
		n.count += o.waiting[i].count
		o.waiting = slices.Delete(o.waiting, i, i+1)
	}
	if len(o.waiting) == maxWaiting {
		o.log.Warn("a notice is dropped, because too many wait for notify.url", "notice", o.waiting[0].text)
		o.waiting = o.waiting[1:]
	}
	o.waiting = append(o.waiting, n)
}

func (o *Outbox) find(key string) int {
	return slices.IndexFunc(o.waiting, func(n notice) bool { return n.key == key })
}

// Run posts until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	// A post that was cut off might have arrived, so one that is under way gets a moment to finish.
	posting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastPostTime, cancel) })()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(spacing):
		}
		o.postDue(posting)
	}
}

func (o *Outbox) postDue(ctx context.Context) {
	due, text := o.due()
	if len(due) == 0 {
		return
	}
	wait, err := o.webhook.post(ctx, o.client, text)
	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil && (o.failures == 0 || errors.Is(err, errRejected)) {
		o.log.Warn("cannot post to notify.url", "error", err)
	}
	if err != nil && !errors.Is(err, errRejected) {
		o.failures++
		o.notUntil = time.Now().Add(max(wait, min(spacing<<min(o.failures-1, 10), longestRetry)))
		return
	}
	o.failures, o.notUntil = 0, time.Now().Add(wait)
	for _, n := range due {
		o.postedAt[n.key] = time.Now()
		if i := o.find(n.key); i >= 0 {
			o.waiting[i].count -= n.count // repeats may have come meanwhile
		}
	}
	o.waiting = slices.DeleteFunc(o.waiting, func(n notice) bool { return n.count <= 0 })
}

// due returns the notices that may go now, as many as fit in one post.
func (o *Outbox) due() (due []notice, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Now().Before(o.notUntil) {
		return nil, ""
	}
	maps.DeleteFunc(o.postedAt, func(_ string, at time.Time) bool { return time.Since(at) >= repeatAfter })
	heldStories := map[string]bool{}
	for _, n := range o.waiting {
		if _, held := o.postedAt[n.key]; held || heldStories[n.story] {
			heldStories[n.story] = true
			continue
		}
		if len(text)+len(n.line()) > maxPostBytes {
			break
		}
		due, text = append(due, n), text+n.line()+"\n"
	}
	return due, strings.TrimSpace(text)
}
