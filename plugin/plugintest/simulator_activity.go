package plugintest

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	activityInterval = 1500 * time.Millisecond
	regularPlayers   = 10
)

var (
	playerNames = []string{
		"Sandvich", "crit happens", "Pootis", "Spycrab", "medic pls", "Gibus Ghost", "Überlord", "W+M1",
		"Sentry Ahead", "bonk", "Market Gardener", "Cart Pusher", "Hat Trick", "Jarate Kid", "Sticky Situation", "F2P",
	}
	chatLines = []string{"gg", "spy behind you", "push the cart!", "nice shot", "need a dispenser here", "uber ready", "lag?", "sentry down", "rtv"}
	weapons   = []string{"scattergun", "tf_projectile_rocket", "flamethrower", "minigun", "sniperrifle", "knife", "obj_sentrygun3"}
)

type activity struct {
	*Simulator
	random *rand.Rand
}

func (s *Simulator) startActivity() {
	a := activity{s, rand.New(rand.NewPCG(s.options.ActivitySeed, 0))}
	defer s.lock()()
	s.activity = &a
	a.fill()
	s.goroutines.Go(a.play)
}

func (a activity) fill() {
	for len(a.players) < regularPlayers {
		a.arrive()
	}
	a.addBots(2)
	for range 2 * regularPlayers {
		a.step()
	}
}

func (a activity) play() {
	for {
		select {
		case <-time.After(activityInterval):
		case <-a.ctx.Done():
			return
		}
		unlock := a.lock()
		if a.runsFrames() {
			a.step()
		}
		unlock()
	}
}

func (a activity) step() {
	switch roll := a.random.IntN(100); {
	case roll < 8 || len(a.players) < regularPlayers/2:
		a.arrive()
	case roll < 13:
		a.drop(pick(a.random, a.players), "Disconnect by user.")
	case roll < 15:
		a.emit(plugin.EventRoundEnd, object{"winner": 2 + a.random.IntN(2)})
		a.emit(plugin.EventRoundStart, object{})
	case roll < 40:
		if p := pick(a.random, a.players); !p.Bot {
			a.say(p, pick(a.random, chatLines))
		}
	default:
		a.fight(pick(a.random, a.players), pick(a.random, a.players))
	}
}

func (a activity) arrive() {
	i := a.random.IntN(len(playerNames))
	if !slices.ContainsFunc(a.players, func(p *player) bool { return p.Name == playerNames[i] }) {
		a.join(uint32(1000+37*i), 2+len(a.players)%2, playerNames[i])
	}
}

func (a activity) fight(attacker, victim *player) {
	attacker.Alive = true
	if attacker.Team == victim.Team || !victim.Alive {
		victim.Alive = true
		return
	}
	attacker.Score++
	victim.Alive = false
	a.emit(plugin.EventPlayerDeath, object{
		"victim_userid": victim.UserID, "victim_name": victim.Name, "victim_steamid": victim.SteamID,
		"attacker_userid": attacker.UserID, "attacker_name": attacker.Name, "attacker_steamid": attacker.SteamID,
		"weapon": pick(a.random, weapons),
	})
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
