package plugintest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// The contract suite in package plugin holds the simulator to real SourceMod.
// Here is what only the simulator has.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func simulate(t *testing.T, options Options) *Simulator {
	s, err := NewSimulator(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestSimulatorFollowsItsGameFolder(t *testing.T) {
	game := t.TempDir()
	for path, content := range map[string]string{
		pluginsFolder + "/sub/a.smx": "", pluginsFolder + "/disabled/b.smx": "", "cfg/loop.cfg": "sv_gravity 5\nexec loop",
	} {
		path = filepath.Join(game, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s := simulate(t, Options{GameDir: game})
	for _, step := range [][2]string{
		{"sm plugins info sub/a", "Status: running"},
		{"sm plugins info disabled/b", "not loaded"},
		{"sm plugins load disabled/b", "successfully"},
		{"sm plugins load ../../../cfg/loop.cfg", "Unable to open file"},
		{"exec loop; sv_gravity", `"sv_gravity" = "5"`},
		{"exec nope", "not present"},
	} {
		if printed := s.Console(step[0]); !strings.Contains(printed, step[1]) {
			t.Errorf("%s printed %q", step[0], printed)
		}
	}
}

func TestTheSameSeedPlaysTheSameGame(t *testing.T) {
	opening := func(seed uint64) string {
		s := simulate(t, Options{ActivitySeed: seed})
		defer s.lock()()
		var story strings.Builder
		for _, event := range s.bridge.backlog[:regularPlayers+5] {
			story.Write(event.Payload)
		}
		return story.String()
	}
	if first := opening(1); first != opening(1) || first == opening(2) {
		t.Errorf("seed 1 played %s", first)
	}
}
