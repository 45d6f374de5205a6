package plugintest

import (
	"fmt"
	"strings"
	"time"
)

const outputPollInterval = 5 * time.Millisecond

// Kill ends the server as a crash would. It does nothing to one that has ended.
func (l *Live) Kill() {
	l.t.Helper()
	l.requirePrivate()
	if l.console != nil {
		l.console.kill()
	}
	if l.rcon != nil {
		<-l.rcon.closed
		l.pastRoundTrips += l.rcon.RoundTrips()
		l.rcon = nil
	}
}

// Restart kills the server if it runs, and starts it again on the same folder.
func (l *Live) Restart() {
	l.t.Helper()
	l.Kill()
	l.start()
	l.muteHitches()
}

// Freeze halts the server until thaw is called. Its connections stay open.
func (l *Live) Freeze() (thaw func()) {
	l.t.Helper()
	l.requirePrivate()
	if freezeSignal == nil {
		l.t.Skip("this system cannot freeze a process")
	}
	process := l.console.process.Process
	l.must(process.Signal(freezeSignal), "freeze the server")
	return func() { _ = process.Signal(thawSignal) } // fails only if it was killed meanwhile
}

// DropRCON closes every RCON connection, as the engine does at a map change.
func (l *Live) DropRCON() {
	l.t.Helper()
	l.requirePrivate()
	if l.rcon != nil {
		l.rcon.Drop()
	}
}

// RoundTrips counts the batches of commands received over RCON. The methods of
// Live add none.
func (l *Live) RoundTrips() int {
	l.t.Helper()
	l.requirePrivate()
	if l.rcon == nil {
		return l.pastRoundTrips
	}
	return l.pastRoundTrips + l.rcon.RoundTrips()
}

// Output returns what the server has printed so far, replies included.
func (l *Live) Output() string {
	l.t.Helper()
	l.requirePrivate()
	return l.output.String()
}

// WaitForOutput returns once [Live.Output] holds text.
func (l *Live) WaitForOutput(text string) {
	l.t.Helper()
	for deadline := time.Now().Add(liveTimeout); !strings.Contains(l.Output(), text); time.Sleep(outputPollInterval) {
		if time.Now().After(deadline) {
			l.t.Fatalf("the server did not print %q within %v", text, liveTimeout)
		}
	}
}

// Join connects the player [U:1:account], whose name may hold any bytes, and
// returns their user id.
func (l *Live) Join(account uint32, team int, name string) (userID int) {
	l.t.Helper()
	l.requirePrivate()
	reply := l.Console(fmt.Sprintf("mock_join %d %d %x", account, team, name))
	const prefix = "mock: userid"
	if _, err := fmt.Sscanf(reply[max(0, strings.LastIndex(reply, prefix)):], prefix+" %d", &userID); err != nil {
		l.t.Fatalf("%q did not join: %s", name, reply)
	}
	return userID
}

// Say makes a player say text in chat.
func (l *Live) Say(userID int, text string) {
	l.t.Helper()
	l.requirePrivate()
	if reply := l.Console(fmt.Sprintf("mock_say %d %x", userID, text)); strings.HasPrefix(reply, "mock: no player") {
		l.t.Fatal(reply)
	}
}

func (l *Live) requirePrivate() {
	l.t.Helper()
	if l.command == nil {
		RequireMock(l.t)
	}
}
