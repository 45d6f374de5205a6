package events

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	// hookLease is how long a game event stays hooked after it was last asked for.
	hookLease = 10 * time.Minute
	// The engine logs each RCON command, so the plugin is asked rarely unless someone waits.
	waitedCheck = time.Second
	idleCheck   = 10 * time.Second
)

// ownActions come from the bridge or from us, not from a game event of that name.
var ownActions = []string{Gap, ServerDown, ServerUp, PlayerModerated, plugin.EventError, plugin.EventPrint, plugin.EventPlayerChat, plugin.EventMapStart, plugin.EventRoundStart, plugin.EventRoundActive, plugin.EventRoundEnd}

// NeedsHook reports whether the game must be asked before an action arrives with the given fields.
func NeedsHook(action string, fields map[string]string) bool {
	return !slices.Contains(ownActions, action) && (len(fields) > 0 || !slices.Contains(playerActions, action))
}

// Hooks keeps game events hooked. The plugin forgets its hooks when it unloads,
// so they are made again when it shows a new boot id.
type Hooks struct {
	link     *plugin.Link
	watchers watchers

	mu     sync.Mutex
	leases map[string]lease
}

type lease struct {
	fields map[string]string
	ends   time.Time
	boot   string // the last one known to have the hook
}

// NewHooks returns hooks that are restored only while Run runs.
func NewHooks(link *plugin.Link) *Hooks {
	return &Hooks{link: link, watchers: watchers{wake: newSignal()}, leases: map[string]lease{}}
}

// Hook makes a game event arrive in the feed with the given fields, which map
// a name to its type. It returns the plugin's reason if that refuses.
func (h *Hooks) Hook(ctx context.Context, name string, fields map[string]string) (refusal string, err error) {
	ends := time.Now().Add(hookLease)
	if reply, err := h.send(ctx, name, lease{fields: fields, ends: ends}); err != nil || !reply.OK {
		return reply.Error, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	all := map[string]string{}
	maps.Copy(all, h.leases[name].fields)
	maps.Copy(all, fields)
	h.leases[name] = lease{fields: all, ends: ends}
	h.watchers.wake.raise()
	return "", nil
}

// Watch has a restart of the plugin noticed quickly, until stop is called.
func (h *Hooks) Watch() (stop func()) { return h.watchers.add() }

// Run restores hooks until ctx ends. It is silent while there are none.
func (h *Hooks) Run(ctx context.Context) {
	for checked := time.Now(); ctx.Err() == nil; {
		var due <-chan time.Time
		if len(h.current()) > 0 {
			due = time.After(h.watchers.interval(waitedCheck, idleCheck) - time.Since(checked))
		}
		select {
		case <-ctx.Done():
		case <-h.watchers.wake:
		case <-due:
			h.restore(ctx, h.current())
			checked = time.Now()
		}
	}
}

func (h *Hooks) current() map[string]lease {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.leases, func(_ string, l lease) bool { return time.Now().After(l.ends) })
	return maps.Clone(h.leases)
}

// restore makes the hooks that the running plugin may lack. What fails is tried at the next check.
func (h *Hooks) restore(ctx context.Context, leases map[string]lease) {
	var running struct{ Boot string }
	if reply, err := h.link.Send(ctx, plugin.ActionPing, nil); err != nil || json.Unmarshal(reply.Data, &running) != nil {
		return
	}
	for name, l := range leases {
		if l.boot == running.Boot {
			continue
		}
		if reply, err := h.send(ctx, name, l); err == nil && reply.OK {
			h.confirm(name, l, running.Boot)
		}
	}
}

func (h *Hooks) confirm(name string, sent lease, boot string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leases[name].ends.Equal(sent.ends) {
		sent.boot = boot
		h.leases[name] = sent
	}
}

func (h *Hooks) send(ctx context.Context, name string, l lease) (plugin.Reply, error) {
	return h.link.Send(ctx, plugin.ActionHookEvent, struct {
		Name    string            `json:"name"`
		Fields  map[string]string `json:"fields,omitempty"`
		Seconds int               `json:"seconds"`
	}{name, l.fields, int(time.Until(l.ends).Seconds()) + 1})
}
