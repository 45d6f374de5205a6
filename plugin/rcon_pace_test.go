package plugin

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcontest"
)

// A loggingGame counts the RCON commands that the engine would log.
type loggingGame struct {
	// slices is how many commands an answer to query_state takes, as on a full server.
	slices, left int
	plugins      int
	lines, polls atomic.Int64
}

func (g *loggingGame) run(line string) (printed string) {
	g.lines.Add(1)
	for _, command := range Split(line) {
		printed += g.answer(strings.Fields(line[command.Args[0].Start:command.Args[len(command.Args)-1].End]))
	}
	return printed
}

func (g *loggingGame) answer(args []string) string {
	switch args[0] {
	case "echo":
		return args[1] + " \n"
	case "sm":
		if args[2] == "list" {
			return fmt.Sprintf("[SM] Listing %d plugins:\n", g.plugins)
		}
		return fmt.Sprintf("  Filename: %s.smx\n  File: %[1]s.ext\n", args[3])
	case "mcp_bridge_plugins": // an earlier build lacks it, which costs the most commands
		return ""
	case "mcp_bridge_poll":
		g.polls.Add(1)
		return ""
	case "mcp_bridge_rpc":
		if body, _ := base64.RawURLEncoding.DecodeString(args[4]); strings.Contains(string(body), ActionQueryState) {
			g.left = g.slices
		}
	}
	if g.left--; g.left > 0 {
		return "<" + args[1] + ">.more$\n"
	}
	return "<" + args[1] + `>={"type":"result","payload":{"ok":true,"data":{"protocol":1}}}$` + "\n"
}

// spendAnHour follows the game's events if asked to, and calls each task at its interval.
func (g *loggingGame) spendAnHour(t *testing.T, follow bool, tasks map[time.Duration]func(context.Context, *Link) error) {
	synctest.Test(t, func(t *testing.T) {
		link, err := NewLink(Config{RCONAddress: "game:27015", RCONPassword: "x"})
		if err != nil {
			t.Fatal(err)
		}
		link.remote.client.Dial = func(context.Context, string, string) (net.Conn, error) { return rcontest.Pipe("x", g.run), nil }
		defer link.Close()
		if follow {
			defer link.Follow()()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var running sync.WaitGroup
		for interval, task := range tasks {
			running.Go(func() {
				for pause(ctx, interval) {
					if err := task(ctx, link); err != nil && ctx.Err() == nil {
						t.Error(err)
					}
				}
			})
		}
		_ = link.Events(ctx, func(context.Context, []Event) error { return nil })
		running.Wait()
	})
	if lines := g.lines.Load(); lines > 4000 {
		t.Errorf("the game logged %d lines", lines)
	}
}

func readState(ctx context.Context, link *Link) error {
	_, err := link.State(ctx)
	return err
}

// The tasks are what the panel's pages ask, and the minute's count of players.
func TestAnOpenPanelLogsAtMost4000LinesAnHour(t *testing.T) {
	for slices, leastPolls := range map[int]int64{1: 1500, 2: 1200, 3: 900} {
		t.Run(fmt.Sprintf("the overview, with the state in %d slices", slices), func(t *testing.T) {
			game := &loggingGame{slices: slices}
			game.spendAnHour(t, true, map[time.Duration]func(context.Context, *Link) error{
				time.Minute + time.Millisecond: readState,
				10 * time.Second:               readState,
				30*time.Second + time.Millisecond: func(ctx context.Context, link *Link) error {
					link.Status(ctx)
					return nil
				},
			})
			if polls := game.polls.Load(); polls < leastPolls {
				t.Errorf("events were polled only %d times", polls)
			}
		})
	}
	t.Run("the list of 60 plugins and 60 extensions", func(t *testing.T) {
		(&loggingGame{plugins: 60}).spendAnHour(t, false, map[time.Duration]func(context.Context, *Link) error{
			time.Minute + time.Millisecond: readState,
			15 * time.Second: func(ctx context.Context, link *Link) error {
				_, pluginsErr := link.Plugins(ctx)
				_, extensionsErr := link.Extensions(ctx)
				return errors.Join(pluginsErr, extensionsErr)
			},
		})
	})
}
