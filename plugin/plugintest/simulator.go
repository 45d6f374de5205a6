// Package plugintest has game servers to test against: a [Simulator] that needs
// nothing but Go, and [Live] servers that run real SourceMod.
package plugintest

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcontest"
)

// maxRecorded bounds the record of commands and of actions, for a demo that runs for days.
const maxRecorded = 10_000

// Options describe a [Simulator]. The zero value is an empty TF2 server that
// runs the bridge plugin, and has no socket extension until [Simulator.Dial].
type Options struct {
	// GameDir is a game folder. The plugin list then follows the files in its
	// addons/sourcemod/plugins, exec reads its cfg folder, and the maps are those
	// of its maps folder, if that has any.
	GameDir string
	// Older makes the bridge the older plugin: socket only, with no greeting.
	Older bool
	// NoBridge starts the server without the bridge plugin.
	NoBridge bool
	// ActivitySeed, if not zero, fills the server with players who keep joining,
	// chatting and fighting. The same seed plays the same game.
	ActivitySeed uint64
}

// A Simulator imitates a game server with SourceMod and the bridge plugin, on both
// carriers. It has players, cvars, events and a plugin list, and runs no
// SourcePawn. It is safe for concurrent use.
type Simulator struct {
	// RCONAddress and RCONPassword stay the same across restarts.
	RCONAddress, RCONPassword string

	options    Options
	ctx        context.Context
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	mu      sync.Mutex // the game's one thread
	changed *sync.Cond
	rcon    *rcontest.Server // nil while the game is down
	frozen  bool
	game
	bridge *simulatedBridge // nil while it is not loaded
	dialer *dialer          // nil without the socket extension

	endedRuns []string  // as runLine gave them
	activity  *activity // nil without Options.ActivitySeed

	commands, actions []string
	handlers          map[string]func(args []string) string
	ignored           map[string]bool
	loadFailures      map[string]string
}

// NewSimulator starts a server whose RCON listens on a free loopback port.
func NewSimulator(options Options) (*Simulator, error) {
	s := &Simulator{
		RCONPassword: rand.Text(), options: options,
		handlers: map[string]func([]string) string{}, ignored: map[string]bool{}, loadFailures: map[string]string{},
	}
	s.changed = sync.NewCond(&s.mu)
	s.ctx, s.stop = context.WithCancel(context.Background())
	if err := s.start(); err != nil {
		return nil, err
	}
	s.RCONAddress = s.rcon.Address()
	if options.ActivitySeed != 0 {
		s.startActivity()
	}
	return s, nil
}

func (s *Simulator) start() (err error) {
	defer s.lock()()
	server, err := rcontest.ListenAt(cmp.Or(s.RCONAddress, "127.0.0.1:0"), s.RCONPassword, s.serveRCON)
	if err != nil {
		return err
	}
	s.rcon, s.game = server, newGame()
	s.loadPlugins()
	if s.activity != nil {
		s.activity.fill()
	}
	return nil
}

// Close stops the server for good.
func (s *Simulator) Close() {
	s.stop()
	s.Kill()
	s.goroutines.Wait()
}

// Kill ends the game as a crash would.
func (s *Simulator) Kill() {
	unlock := s.lock()
	server := s.rcon
	if server != nil {
		server.Drop()
		s.endRun()
	}
	s.rcon, s.frozen = nil, false
	s.unloadBridge()
	unlock()
	if server != nil {
		server.Close()
	}
}

// Restart kills the game if it runs, and starts a new one, which is empty unless [Options.ActivitySeed] is set.
func (s *Simulator) Restart() error {
	s.Kill()
	return s.start()
}

// Freeze halts the game until thaw is called. Its connections stay open.
func (s *Simulator) Freeze() (thaw func()) {
	defer s.lock()()
	s.frozen = true
	return func() {
		defer s.lock()()
		s.frozen = false
	}
}

// Hibernate stops or resumes game frames. Without them the socket is silent, and
// RCON still works. Hibernation kicks bots.
func (s *Simulator) Hibernate(on bool) {
	defer s.lock()()
	s.hibernate(on)
}

// Console runs a line on the server's own console, and returns what it printed.
func (s *Simulator) Console(line string) string {
	defer s.lock()()
	return s.execute(line)
}

// Handle adds a console command, or replaces one. run gets the arguments after
// the name and returns what to print. It must not call the Simulator.
func (s *Simulator) Handle(name string, run func(args []string) string) {
	defer s.lock()()
	s.handlers[strings.ToLower(name)] = run
}

// Ignore makes the bridge take intents with this action and never finish them.
func (s *Simulator) Ignore(action string) {
	defer s.lock()()
	s.ignored[action] = true
}

// Commands returns the console lines that came over either carrier, oldest
// first, without those that carry intents and polls over RCON.
func (s *Simulator) Commands() []string {
	defer s.lock()()
	return slices.Clone(s.commands)
}

// Actions returns the action of each intent that came, oldest first, without pings
// and withdrawals.
func (s *Simulator) Actions() []string {
	defer s.lock()()
	return slices.Clone(s.actions)
}

// RoundTrips counts the batches of RCON commands since the game started.
func (s *Simulator) RoundTrips() int { return s.countRCON((*rcontest.Server).RoundTrips) }

// WrongPasswords counts the RCON sign-ins refused since the game started.
func (s *Simulator) WrongPasswords() int { return s.countRCON((*rcontest.Server).Refusals) }

func (s *Simulator) countRCON(count func(*rcontest.Server) int) int {
	defer s.lock()()
	if s.rcon == nil {
		return 0
	}
	return count(s.rcon)
}

// lock takes the game's thread. Giving it back wakes all who wait for a change.
func (s *Simulator) lock() (unlock func()) {
	s.mu.Lock()
	return func() {
		s.changed.Broadcast()
		s.mu.Unlock()
	}
}

func (s *Simulator) serveRCON(line string) string {
	defer s.lock()()
	for s.frozen {
		s.changed.Wait()
	}
	if s.rcon == nil {
		return ""
	}
	if !strings.HasPrefix(line, "mcp_bridge_") {
		record(&s.commands, line)
	}
	return s.execute(line)
}

func record(list *[]string, entry string) {
	*list = append((*list)[max(0, len(*list)-maxRecorded+1):], entry)
}
