package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// These tests play the plugin by hand, over a pipe and on a fake clock.

var pipeTokens = Tokens{Plugin: "PLUGIN-SECRET", Server: "SERVER-SECRET"}

type pipeEnd struct {
	net.Conn
	from string
}

func (p pipeEnd) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(p.from), Port: 1} }

type pipedPlugin struct {
	net.Conn
	t *testing.T
}

func withLink(t *testing.T, tokens Tokens, test func(*testing.T, *Link)) {
	synctest.Test(t, func(t *testing.T) {
		link, err := NewLink(Config{Listen: "127.0.0.1:0", Tokens: tokens})
		if err != nil {
			t.Fatal(err)
		}
		test(t, link)
	})
}

func dialPipe(t *testing.T, link *Link, from string) pipedPlugin {
	ours, theirs := net.Pipe()
	go link.socket.serve(t.Context(), pipeEnd{theirs, from})
	return pipedPlugin{ours, t}
}

func connectPipe(t *testing.T, link *Link) pipedPlugin {
	t.Helper()
	p := dialPipe(t, link, "127.0.0.1")
	answer := p.hello(link.socket.tokens.Plugin, frame.Protocol)
	if answer.Type != frame.Welcome || !strings.Contains(string(answer.Payload), link.socket.tokens.Server) {
		t.Fatalf("the greeting got %s %s", answer.Type, answer.Payload)
	}
	synctest.Wait()
	return p
}

func (p pipedPlugin) hello(token string, protocol int) frame.Message {
	_, _ = p.Write(frame.Notice(frame.Hello, frame.Greeting{Token: token, Protocol: protocol}))
	return p.next()
}

// next returns no message once the connection has ended.
func (p pipedPlugin) next() frame.Message {
	message, _ := frame.Read(p, frame.MaxBytes)
	return message
}

func (p pipedPlugin) answerAll() {
	for message := p.next(); message.Type != ""; message = p.next() {
		_, _ = p.Write(resultFrame(message.ID))
	}
}

func (p pipedPlugin) wantDropped() {
	p.t.Helper()
	_ = p.SetReadDeadline(time.Now().Add(time.Minute))
	if rest, err := io.ReadAll(p); len(rest) > 0 || err != nil && !errors.Is(err, io.ErrClosedPipe) {
		p.t.Errorf("the client was to be dropped unanswered, and got %q, %v", rest, err)
	}
}

func resultFrame(id string) []byte {
	return frame.Append(nil, mustMarshal(frame.Message{ID: id, Type: frame.Result, Payload: json.RawMessage(`{"ok":true,"data":"pong"}`)}))
}

func eventFrames(boot string, seqs ...int64) (frames []byte) {
	for _, seq := range seqs {
		frames = frame.Append(frames, mustMarshal(frame.Message{Type: frame.Event, Action: "x", Boot: boot, Seq: seq}))
	}
	return frames
}

func wantService(t *testing.T, link *Link) {
	t.Helper()
	if reply, err := link.Send(t.Context(), ActionPing, nil); err != nil || !reply.OK {
		t.Errorf("a ping got %+v, %v", reply, err)
	}
}

func wantProblem(t *testing.T, link *Link, code, remedy string) {
	t.Helper()
	synctest.Wait()
	problems := link.Status(t.Context()).Problems
	if len(problems) == 0 || problems[0].Code != code || !strings.Contains(problems[0].Remedy, remedy) || strings.Contains(fmt.Sprint(problems), pipeTokens.Plugin) {
		t.Fatalf("got %+v, want %s with %q", problems, code, remedy)
	}
	if _, err := link.Send(t.Context(), ActionPing, nil); !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), remedy) {
		t.Errorf("a call got %v", err)
	}
}

func TestRefusedGreetings(t *testing.T) {
	for name, c := range map[string]struct {
		tokens       Tokens
		token        string
		protocol     int
		code, remedy string
	}{
		"wrong token":        {pipeTokens, "guess", 1, "wrong_token", "mcp_bridge.tokens"},
		"no token":           {pipeTokens, "", 1, "wrong_token", "mcp_bridge.tokens"},
		"none in the config": {Tokens{}, "some", 1, "wrong_token", "mcp_bridge.tokens"},
		"earlier protocol":   {pipeTokens, pipeTokens.Plugin, 0, "protocol", "sourcemod-mcp init"},
		"later protocol":     {pipeTokens, pipeTokens.Plugin, 2, "protocol", "Upgrade sourcemod-mcp"},
	} {
		t.Run(name, func(t *testing.T) {
			withLink(t, c.tokens, func(t *testing.T, link *Link) {
				p := dialPipe(t, link, "127.0.0.1")
				if answer := p.hello(c.token, c.protocol); answer.Type != frame.Refused || strings.Contains(string(answer.Payload), "SECRET") {
					t.Errorf("got %s %s", answer.Type, answer.Payload)
				}
				p.wantDropped()
				wantProblem(t, link, c.code, c.remedy)
			})
		})
	}
}

func TestOnlyTokensAdmitAnotherHost(t *testing.T) {
	withLink(t, Tokens{}, func(t *testing.T, link *Link) {
		if answer := dialPipe(t, link, "192.0.2.1").next(); answer.Type != frame.Refused {
			t.Errorf("got %+v", answer)
		}
		wantProblem(t, link, "not_loopback", "tokens")
	})
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		if answer := dialPipe(t, link, "192.0.2.1").hello(pipeTokens.Plugin, frame.Protocol); answer.Type != frame.Welcome {
			t.Errorf("got %+v", answer)
		}
	})
}

func TestTokensShutOutTheOlderPlugin(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		dialPipe(t, link, "127.0.0.1").wantDropped()
		p := dialPipe(t, link, "127.0.0.1")
		_, _ = p.Write(eventFrames("", 0))
		p.wantDropped()
		wantProblem(t, link, "no_greeting", "sourcemod-mcp init")
		if events := link.inbox.oldest(); len(events) > 0 {
			t.Errorf("took %+v", events)
		}
	})
}

func TestNoCarrier(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		wantProblem(t, link, "no_carrier", `rcon_password "A-LONG-SECRET" to server.cfg`)
		if _, err := link.RCON(t.Context(), "status"); !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), "rcon.password") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnEarlyCallWaitsForThePlugin(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		var call sync.WaitGroup
		call.Go(func() { wantService(t, link) })
		time.Sleep(2 * time.Second)
		go connectPipe(t, link).answerAll()
		call.Wait()
	})
}

func TestASecondClientDisplacesNoLivePlugin(t *testing.T) {
	for _, tokens := range []Tokens{pipeTokens, {}} {
		withLink(t, tokens, func(t *testing.T, link *Link) {
			go connectPipe(t, link).answerAll()
			silent := dialPipe(t, link, "127.0.0.1")
			wantService(t, link)
			silent.wantDropped()

			twin := dialPipe(t, link, "127.0.0.1")
			if answer := twin.hello(tokens.Plugin, frame.Protocol); answer.Type != frame.Refused {
				t.Errorf("a second plugin got %+v", answer)
			}
			wantService(t, link)
			twin.wantDropped()
		})
	}
}

func TestANewPluginReplacesADeadOne(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		connectPipe(t, link)
		go connectPipe(t, link).answerAll()
		wantService(t, link)
	})
}

func TestEventsBeforeGarbageAreKept(t *testing.T) {
	for name, garbage := range map[string][]byte{
		"no JSON":      frame.Append(nil, []byte("garbage")),
		"no frame":     []byte("garbage"),
		"huge length":  {0xff, 0xff, 0xff, 0xff},
		"half a frame": eventFrames("b", 6)[:20],
	} {
		t.Run(name, func(t *testing.T) {
			withLink(t, pipeTokens, func(t *testing.T, link *Link) {
				p := connectPipe(t, link)
				_, _ = p.Write(append(eventFrames("b", 1, 2, 3, 4, 5), garbage...))
				p.wantDropped()
				if events := link.inbox.oldest(); len(events) != 5 {
					t.Errorf("kept %+v", events)
				}
				go connectPipe(t, link).answerAll()
				wantService(t, link)
			})
		})
	}
}

func TestACallEndsByItsTimeout(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		p := connectPipe(t, link)
		go func() { _, _ = p.Write(resultFrame(p.next().ID)[:20]) }()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if _, err := link.Send(ctx, "x", nil); !errors.Is(err, ErrOutcomeUnknown) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		wantProblem(t, link, "no_frames", "tf_allow_server_hibernation 0")
	})
}

func TestAnIntentThatStillWaitedIsNeverSent(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		p := connectPipe(t, link)
		go link.Send(t.Context(), "first", nil) //nolint:errcheck // it only holds up the second
		first := p.next()
		ctx, cancel := context.WithTimeout(t.Context(), maxHold/2)
		defer cancel()
		if _, err := link.Send(ctx, "second", nil); !errors.Is(err, ErrUnreachable) {
			t.Errorf("got %v", err)
		}
		_, _ = p.Write(resultFrame(first.ID))
		go link.Send(t.Context(), "third", nil) //nolint:errcheck // only its arrival counts
		if next := p.next(); next.Action != "third" {
			t.Errorf("the plugin got %s", next.Action)
		}
	})
}

func TestIntentsInFlightShareWrites(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		const callers, rounds = 32, 20
		p := connectPipe(t, link)
		var reads int
		var game, calls sync.WaitGroup
		game.Go(func() { reads = p.answerOneReadEachFrame() })
		for i := range callers {
			calls.Go(func() {
				time.Sleep(time.Duration(i) * 3 * time.Millisecond)
				for range rounds {
					wantService(t, link)
				}
			})
		}
		calls.Wait()
		_ = p.Close()
		game.Wait()
		if reads > 2*rounds {
			t.Errorf("%d intents took %d game frames", callers*rounds, reads)
		}
	})
}

// answerOneReadEachFrame is the socket extension: a thread that reads at once,
// and a game that gets one of those reads in each frame.
func (p pipedPlugin) answerOneReadEachFrame() (count int) {
	reads := make(chan string, 1024)
	go func() {
		defer close(reads)
		buffer := make([]byte, 16<<10)
		for n, err := p.Read(buffer); err == nil; n, err = p.Read(buffer) {
			reads <- string(buffer[:n])
		}
	}()
	for read := range reads {
		count++
		time.Sleep(15 * time.Millisecond)
		var results []byte
		for in := strings.NewReader(read); in.Len() > 0; {
			message, _ := frame.Read(in, frame.MaxBytes)
			results = append(results, resultFrame(message.ID)...)
		}
		_, _ = p.Write(results)
	}
	return count
}
