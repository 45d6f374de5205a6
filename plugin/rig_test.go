package plugin_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// linkPatience allows for a loaded machine.
const linkPatience = time.Minute

// A gameServer is what the simulator and real SourceMod have in common.
type gameServer interface {
	Console(line string) string
	Join(account uint32, team int, name string) int
	Say(userID int, text string)
	Freeze() (thaw func())
	Kill()
	RoundTrips() int
}

// A rig is a running Link and its game server, which is sim or live.
type rig struct {
	gameServer
	t        testing.TB
	link     *plugin.Link
	stopLink func()
	config   plugin.Config
	via      plugin.Carrier
	sim      *plugintest.Simulator
	live     *plugintest.Live
}

// carriers says which of them a rig has.
type carriers struct{ socket, rcon bool }

var (
	socketOnly   = carriers{socket: true}
	rconOnly     = carriers{rcon: true}
	bothCarriers = carriers{socket: true, rcon: true}
)

func (c carriers) String() string {
	return map[carriers]string{socketOnly: "socket", rconOnly: "rcon", bothCarriers: "both"}[c]
}

func simulatedRig(t testing.TB, c carriers, options plugintest.Options) *rig {
	t.Helper()
	sim := startSimulator(t, options)
	r := &rig{gameServer: sim, sim: sim, t: t}
	if !options.Older {
		r.config.Tokens = plugin.NewTokens()
	}
	r.start(c, sim.RCONAddress, sim.RCONPassword)
	if c.socket {
		sim.Dial(r.config.Listen, r.config.Tokens)
	}
	r.awaitCarrier(r.via)
	return r
}

func liveRig(t testing.TB, c carriers) *rig {
	t.Helper()
	return rigOn(t, plugintest.StartLive(t, plugintest.LiveOptions{Socket: c.socket}), c)
}

func rigOn(t testing.TB, live *plugintest.Live, c carriers) *rig {
	t.Helper()
	r := &rig{gameServer: live, live: live, t: t, config: plugin.Config{Tokens: plugin.NewTokens()}}
	r.start(c, live.RCONAddress, live.RCONPassword)
	host, port, _ := net.SplitHostPort(r.config.Listen)
	portNumber, _ := strconv.Atoi(port)
	live.InstallBridge(plugin.Sources(), plugin.Settings(host, portNumber, r.config.Tokens))
	r.awaitCarrier(r.via)
	return r
}

func startSimulator(t testing.TB, options plugintest.Options) *plugintest.Simulator {
	t.Helper()
	sim, err := plugintest.NewSimulator(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	return sim
}

// start listens even without the socket, so that no plugin dials the default port.
func (r *rig) start(c carriers, address, password string) {
	r.t.Helper()
	r.via, r.config.Listen = plugin.ViaRCON, "127.0.0.1:0"
	if c.socket {
		r.via = plugin.ViaSocket
	}
	if c.rcon {
		r.config.RCONAddress, r.config.RCONPassword = address, password
	}
	r.link, r.stopLink = runLink(r.t, r.config)
	r.config.Listen = listenAddress(r.t, r.link)
}

func runLink(t testing.TB, config plugin.Config) (link *plugin.Link, stop func()) {
	t.Helper()
	link, err := plugin.NewLink(config)
	if err != nil {
		t.Fatal(err)
	}
	return link, inBackground(t, link.Run)
}

func inBackground(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func listenAddress(t testing.TB, link *plugin.Link) string {
	t.Helper()
	until(t, "the link listens", func() bool { return !strings.HasSuffix(link.Address(), ":0") })
	return link.Address()
}

func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(linkPatience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func awaitStatus(t testing.TB, link *plugin.Link, what string, holds func(plugin.Status) bool) (status plugin.Status) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the last status: %+v", status)
		}
	}()
	until(t, what, func() bool {
		status = link.Status(t.Context())
		return holds(status)
	})
	return status
}

func awaitProblem(t testing.TB, link *plugin.Link, code string) plugin.Problem {
	t.Helper()
	matches := func(p plugin.Problem) bool { return p.Code == code }
	status := awaitStatus(t, link, "the status has "+code, func(s plugin.Status) bool { return slices.ContainsFunc(s.Problems, matches) })
	return status.Problems[slices.IndexFunc(status.Problems, matches)]
}

func (r *rig) awaitCarrier(via plugin.Carrier) plugin.Status {
	r.t.Helper()
	return awaitStatus(r.t, r.link, fmt.Sprint("calls go by ", via), func(s plugin.Status) bool { return s.Via == via })
}

func (r *rig) hibernate(on bool) {
	if r.sim != nil {
		r.sim.Hibernate(on)
		return
	}
	plugintest.RequireMock(r.t)
	r.live.Console("mock_hibernate " + map[bool]string{false: "0", true: "1"}[on])
}

func (r *rig) restart() {
	if r.live != nil {
		r.live.Restart()
	} else if err := r.sim.Restart(); err != nil {
		r.t.Fatal(err)
	}
}

// addPrinter adds the command `print COUNT HEX`, which prints the bytes COUNT times.
func (r *rig) addPrinter() {
	if r.sim != nil {
		r.sim.Handle("print", func(args []string) string {
			var count int
			var text []byte
			_, _ = fmt.Sscanf(strings.Join(args, " "), "%d %x", &count, &text)
			return strings.Repeat(string(text)+"\n", count)
		})
		return
	}
	r.live.Install("printer", `
public void OnPluginStart() { RegServerCmd("print", Print); }
Action Print(int args) {
	char hex[512], text[256], pair[3];
	int length = GetCmdArg(2, hex, sizeof hex) / 2;
	for (int i = 0; i < length; i++) {
		strcopy(pair, sizeof pair, hex[2 * i]);
		text[i] = StringToInt(pair, 16);
	}
	for (int i = GetCmdArgInt(1); i > 0; i--) PrintToServer("%s", text);
	return Plugin_Handled;
}`)
	r.live.Load("printer")
}

// flood emits the event "noise" count times.
func (r *rig) flood(count int) {
	if r.live != nil {
		loadProbe(r.t, r.live)
		r.Console(fmt.Sprint("probe_flood ", count))
		return
	}
	for range count {
		r.sim.Emit("noise", nil)
	}
}

// An eventLog gathers a link's events.
type eventLog struct {
	t      testing.TB
	mu     sync.Mutex
	events []plugin.Event
}

func watchEvents(t testing.TB, link *plugin.Link) *eventLog {
	t.Cleanup(link.Watch())
	return readEvents(t, link)
}

func readEvents(t testing.TB, link *plugin.Link) *eventLog {
	log := &eventLog{t: t}
	inBackground(t, func(ctx context.Context) error { return link.Events(ctx, log.add) })
	return log
}

func (l *eventLog) add(_ context.Context, events []plugin.Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, events...)
	return nil
}

func (l *eventLog) of(action string) []plugin.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.events), func(e plugin.Event) bool { return e.Action != action })
}

func (l *eventLog) await(action string, count int) []plugin.Event {
	l.t.Helper()
	until(l.t, fmt.Sprintf("%d of %s arrive", count, action), func() bool { return len(l.of(action)) >= count })
	return l.of(action)
}

// got checks the error of a call that has no reason to fail: got(call())(t).
func got[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t testing.TB, err, kind error, words ...string) {
	t.Helper()
	for _, other := range []error{plugin.ErrInvalid, plugin.ErrUnreachable, plugin.ErrOutcomeUnknown} {
		if errors.Is(err, other) != errors.Is(kind, other) {
			t.Fatalf("got the error %v, want one that is only %q", err, kind)
		}
	}
	wantWords(t, err.Error(), words...)
}

func wantWords(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func within(t testing.TB, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

type changeFunc = func(context.Context, string) (plugin.PluginChange, error)
