// Package group lets several processes serve one application: the one that
// holds a lock leads, and the others forward their calls to it.
package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

const (
	// takeoverPoll is how often an idle follower looks whether the leader has gone.
	takeoverPoll = 250 * time.Millisecond
	// retryDelay paces a process that is waiting for a lock or a leader.
	retryDelay = 10 * time.Millisecond
	// drainLimit is how long a leader that leaves lets mutations run on.
	drainLimit = 30 * time.Second
	// leaderPatience is how long a process waits for another, and covers a whole drain.
	leaderPatience = drainLimit + 15*time.Second
	// heartbeatInterval is how often the leader tells a follower that its call still runs.
	heartbeatInterval = 10 * time.Second
	// takeoverRetry paces a follower whose takeover failed.
	takeoverRetry = 10 * time.Second
)

// A Leader is the part of an application that only one process may run.
type Leader interface {
	Start(ctx context.Context) error
	Sweep()
	Stop()
}

// Options configures a [Group]. The transport package describes each field.
type Options struct {
	Dir, Version, Subject string
	Logger                *slog.Logger
}

// A Group is this process's place among those that share a folder.
type Group struct {
	dir      string
	greeting greeting
	log      *slog.Logger
	// Every member holds a share of members, and the leader holds lead. Joining
	// and leaving happen under turnstile, so that "first" and "last" stay true.
	turnstile, members, lead *flock.Flock

	// Tests replace the socket.
	listen  func(ctx context.Context, dir string) (net.Listener, error)
	connect func(ctx context.Context, dir string) (net.Conn, error)

	// These are set by Join, before joined.
	base     context.Context
	router   *router.Router
	leader   Leader
	watching sync.WaitGroup
	unwatch  context.CancelFunc

	joined, left atomic.Bool
	election     sync.Mutex
	term         atomic.Pointer[term] // nil while this process follows
}

// New returns a group that is not joined yet.
func New(opts Options) *Group {
	dir := filepath.Join(opts.Dir, "group")
	return &Group{
		dir:       dir,
		greeting:  greeting{Version: opts.Version, Subject: opts.Subject, PID: os.Getpid()},
		log:       cmp.Or(opts.Logger, slog.Default()),
		turnstile: flock.New(filepath.Join(dir, "turnstile.lock")),
		members:   flock.New(filepath.Join(dir, "members.lock")),
		lead:      flock.New(filepath.Join(dir, "leader.lock")),
		listen:    listenIn,
		connect:   connectIn,
	}
}

// Join makes this process a member, and the leader if there is none.
func (g *Group) Join(ctx context.Context, r *router.Router, leader Leader) error {
	g.base, g.router, g.leader = context.WithoutCancel(ctx), r, leader
	if err := g.enter(ctx); err != nil {
		return fmt.Errorf("joining the processes that share %s: %w", filepath.Dir(g.dir), err)
	}
	var watch context.Context
	watch, g.unwatch = context.WithCancel(g.base)
	g.watching.Go(func() { g.awaitVacancy(watch) })
	g.joined.Store(true)
	return nil
}

func (g *Group) enter(ctx context.Context) error {
	if err := os.MkdirAll(g.dir, 0o700); err != nil {
		return err
	}
	return g.atTurnstile(ctx, func(alone bool) error {
		if err := g.members.RLock(); err != nil {
			return err
		}
		g.election.Lock()
		defer g.election.Unlock()
		if err := g.claim(alone); err != nil {
			return errors.Join(err, g.members.Unlock())
		}
		return nil
	})
}

// atTurnstile runs fn while no other process can join or leave, and tells it
// whether there is any other member. It gives up this process's membership first.
func (g *Group) atTurnstile(ctx context.Context, fn func(alone bool) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, leaderPatience)
	defer cancel()
	if _, err := g.turnstile.TryLockContext(ctx, retryDelay); err != nil {
		return fmt.Errorf("waiting for another process to start or stop: %w", err)
	}
	defer func() { err = errors.Join(err, g.turnstile.Unlock()) }()
	if err := g.members.Unlock(); err != nil {
		return err
	}
	alone, err := g.members.TryLock()
	if err := errors.Join(err, g.members.Unlock()); err != nil {
		return err
	}
	return fn(alone)
}

// claim begins a term if no process leads. The caller holds g.election.
func (g *Group) claim(sweep bool) error {
	if won, err := g.lead.TryLock(); err != nil || !won {
		return err
	}
	t, err := newTerm(g)
	if err != nil {
		return errors.Join(err, g.lead.Unlock())
	}
	if err := g.leader.Start(g.base); err != nil {
		t.end()
		return errors.Join(err, g.lead.Unlock())
	}
	if sweep {
		g.leader.Sweep()
	}
	t.serve()
	g.term.Store(t)
	return nil
}

// elect returns this process's term, beginning one if it can, or nil if it follows.
func (g *Group) elect() (*term, error) {
	if t := g.term.Load(); t != nil {
		return t, nil
	}
	g.election.Lock()
	defer g.election.Unlock()
	if g.term.Load() == nil && !g.left.Load() {
		if err := g.claim(false); err != nil {
			return nil, fmt.Errorf("taking over as the leading process: %w", err)
		}
	}
	return g.term.Load(), nil
}

// awaitVacancy takes over even when no call comes, so that background work goes on.
func (g *Group) awaitVacancy(ctx context.Context) {
	for wait := takeoverPoll; g.term.Load() == nil && door.Pause(ctx, wait) == nil; {
		wait = takeoverPoll
		if _, err := g.elect(); err != nil {
			g.log.ErrorContext(ctx, "could not take over", "error", err)
			wait = takeoverRetry
		}
	}
}

// Leave ends the membership, once a leader's mutations have finished.
func (g *Group) Leave() {
	if !g.joined.Load() || g.left.Swap(true) {
		return
	}
	g.unwatch()
	g.watching.Wait()
	g.election.Lock()
	t := g.term.Load()
	g.election.Unlock()
	if t != nil {
		t.end()
	}
	resign := sync.OnceValue(g.resign)
	err := g.atTurnstile(g.base, func(alone bool) error {
		if alone {
			return errors.Join(g.sweepLast(), resign())
		}
		return resign()
	})
	if err = errors.Join(err, resign(), g.members.Unlock()); err != nil {
		g.log.Error("could not leave cleanly", "error", err)
	}
}

// sweepLast sweeps even where the leader has only just gone, and this process has not taken over.
func (g *Group) sweepLast() error {
	if !g.lead.Locked() {
		if won, err := g.lead.TryLock(); err != nil || !won {
			return err
		}
		if err := g.leader.Start(g.base); err != nil {
			return errors.Join(err, g.lead.Unlock())
		}
	}
	g.leader.Sweep()
	return nil
}

func (g *Group) resign() error {
	if !g.lead.Locked() {
		return nil
	}
	g.leader.Stop()
	return g.lead.Unlock()
}
