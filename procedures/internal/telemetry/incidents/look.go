package incidents

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	actionRuns = "runs"
	// patience is how long the game may take to answer each question of a look.
	patience = 3 * time.Second
	// slowAnswer is longer than a game that runs takes to answer.
	slowAnswer = time.Second
)

// A contact is how a look at the game went.
type contact int

const (
	answered contact = iota
	refused          // its machine says that nothing listens on the RCON port
	silent           // RCON connects, and does not answer
	stalled          // the socket, which is the only carrier, is open and does not answer
	absent           // there is no connection, and no word why
	blind            // the fault is in our config, and says nothing of the game
)

// A look is what one attempt to reach the game found.
type look struct {
	at      time.Time
	contact contact
	// waitedFrom is set if the game kept the look waiting, or did not answer it.
	waitedFrom time.Time
	// runs ends with the present one. It is empty if no bridge plugin told of them.
	runs []run
	// The game's last long wait for a frame, map changes and hibernation aside.
	stalledFor   time.Duration
	stalledUntil time.Time
}

func (w *Watch) look(ctx context.Context) look {
	began := time.Now()
	l := w.reach(ctx)
	if l.contact != answered || time.Since(began) > slowAnswer {
		l.waitedFrom = began
	}
	return l
}

// reach costs one intent while the bridge plugin answers, because the engine logs each RCON command.
func (w *Watch) reach(ctx context.Context) look {
	began, asked := time.Now(), w.toldRuns
	if asked {
		if found, ok := w.askRuns(ctx); ok {
			return found
		}
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status := w.opts.Link.Status(brief)
	if status.Responsive && !status.Older && status.PluginVersion != "" {
		if found, ok := w.askRuns(ctx); ok {
			return found
		}
	}
	return look{at: began, contact: contactOf(status)}
}

func (w *Watch) askRuns(ctx context.Context) (_ look, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var told struct {
		Now, StalledFor, StalledUntil int64
		Runs                          string
	}
	reply, err := w.opts.Link.Send(ctx, actionRuns, nil)
	if w.toldRuns = err == nil && reply.OK && json.Unmarshal(reply.Data, &told) == nil; !w.toldRuns {
		return look{}, false
	}
	now := time.Now()
	skew := now.Sub(time.Unix(told.Now, 0))
	return look{
		at: now, runs: parseRuns(told.Runs, skew),
		stalledFor: time.Duration(told.StalledFor) * time.Second, stalledUntil: time.Unix(told.StalledUntil, 0).Add(skew),
	}, true
}

func contactOf(status plugin.Status) contact {
	if status.Responsive || status.RCON {
		return answered
	}
	for _, problem := range status.Problems {
		switch problem.Code {
		case "rcon_refused": // also the code of a dial that timed out
			if !status.Socket && strings.Contains(problem.Message, "refused") {
				return refused
			}
			return absent
		case "rcon_silent":
			return silent
		case "rcon_hung_up":
			return absent
		case "rcon_password", "port_busy", "wrong_token", "not_loopback", "protocol":
			return blind
		case "no_greeting":
			return stalled
		}
	}
	if status.Socket {
		return stalled
	}
	return absent
}
