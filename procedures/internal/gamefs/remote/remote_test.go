package remote_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
)

// A site is a host and the local folder that it serves.
type site struct {
	*testing.T
	remotetest.Host
	local string
	fsys  *remote.FS
}

func newSite(t *testing.T, start remotetest.Starter) site {
	s := site{T: t, local: remotetest.Folder(t)}
	s.Host = start(t, s.local)
	s.fsys = remotetest.Open(t, s.Options())
	return s
}

// onEach runs a test on the named kinds of host, or on all.
func onEach(t *testing.T, test func(site), kinds ...string) {
	for kind, start := range remotetest.Kinds {
		if len(kinds) == 0 || slices.Contains(kinds, kind) {
			t.Run(kind, func(t *testing.T) {
				t.Parallel()
				test(newSite(t, start))
			})
		}
	}
}

func (s site) must(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

func (s site) put(rel, text string) {
	s.Helper()
	s.must(os.MkdirAll(path.Dir(s.local+"/"+rel), 0o755), os.WriteFile(s.local+"/"+rel, []byte(text), 0o644))
}

func (s site) link(rel, target string) { gamefstest.Link(s, target, s.local+"/"+rel) }

func (s site) text(rel string) string {
	data, _ := os.ReadFile(s.local + "/" + rel)
	return string(data)
}

// cfg names a file under the root cfg.
func (s site) cfg(rel string) gamefs.Name {
	return gamefs.Name{Root: path.Join(s.Dir, "cfg"), Rel: rel}
}

func (s site) read(rel string) (string, error) {
	data, err := gamefs.ReadFile(s.Context(), s.fsys, s.cfg(rel), 1<<20)
	return string(data), err
}

func (s site) write(rel, text string) error {
	return gamefs.WriteFile(s.Context(), s.fsys, s.cfg(rel), []byte(text), gamefs.WriteOptions{Unsynced: true})
}

func (s site) wantError(err error, words string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), remotetest.Password) {
		s.Errorf("got the error %v, want one with %q and no password", err, words)
	}
}

func TestContract(t *testing.T) {
	onEach(t, func(s site) {
		gamefstest.Contract(s.T, func(t *testing.T) (gamefs.FS, string) {
			dir, err := os.MkdirTemp(s.local, "")
			if err != nil {
				t.Fatal(err)
			}
			return s.fsys, path.Join(s.Dir, filepath.Base(dir))
		})
	})
}

func TestNoLinkLeadsOutOfTheRoot(t *testing.T) {
	onEach(t, func(s site) {
		s.put("outside", "secret")
		s.put("cfg/out", "plain at first")
		s.link("cfg/up", "..")
		_, err := s.read("out")
		s.must(err, os.Remove(s.local+"/cfg/out"))
		s.link("cfg/out", "../outside")
		s.link("cfg/loop", "loop")
		for _, rel := range []string{"out", "up/outside", "loop"} {
			if text, err := s.read(rel); err == nil {
				s.Errorf("read %q through %s", text, rel)
			}
			if s.write(rel, "changed") == nil {
				s.Errorf("wrote through %s", rel)
			}
		}
		if s.fsys.Remove(s.Context(), s.cfg("up/outside")) == nil {
			s.Error("deleted through a link")
		}
		s.must(s.fsys.Remove(s.Context(), s.cfg("out")))
		if s.text("outside") != "secret" {
			s.Error("the file outside the root has changed")
		}
	})
}

func TestLinksAreFollowed(t *testing.T) {
	onEach(t, func(s site) {
		s.put("shared/cfg/real.cfg", "old")
		s.link("cfg", "shared/cfg")
		s.link("cfg/a.cfg", "real.cfg")
		s.link("broken", "none")
		at := func(rel string) string { return path.Join(s.Dir, rel) }
		got, err := s.fsys.Follow(s.Context(), at("cfg/a.cfg"), at("cfg/new"), at("broken/new"))
		want := []gamefs.Target{{Path: at("shared/cfg/real.cfg"), IsLink: true}, {Path: at("shared/cfg/new")}, {Path: at("broken/new"), Broken: true}}
		if err != nil || !slices.Equal(got, want) {
			s.Errorf("got %v, %v; want %v", got, err, want)
		}
		if s.must(s.write("a.cfg", "new")); s.text("shared/cfg/real.cfg") != "new" {
			s.Error("the link was replaced, not its target")
		}
	}, "OpenSSH", "FTP")
}

func TestALargeFileIsReadInPiecesOfOneVersion(t *testing.T) {
	onEach(t, func(s site) {
		data := make([]byte, 2<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		s.put("cfg/other", "")
		s.must(s.write("big", string(data)))
		file, err := s.fsys.Open(s.Context(), s.cfg("big"), 7)
		s.must(err)
		if got, err := io.ReadAll(file); err != nil || !bytes.Equal(got, data[7:]) {
			s.Errorf("read %d bytes that differ (error: %v)", len(got), err)
		}
		file, err = s.fsys.Open(s.Context(), s.cfg("big"), 0)
		s.must(err, s.write("big", string(data[1:])))
		_, err = io.ReadAll(file)
		s.wantError(err, "replaced while")
	})
}

func TestADroppedConnectionIsMadeAgainUnseen(t *testing.T) {
	onEach(t, func(s site) {
		host, proxy := s.Behind(s, 0)
		s.fsys = remotetest.Open(s, host.Options())
		s.must(s.write("a.cfg", "first"), s.write("a.cfg", "second"))
		proxy.Drop()
		if text, err := s.read("a.cfg"); text != "second" || proxy.Connections() != 2 {
			s.Errorf("read %q (error: %v) over %d connections in all, want 2", text, err, proxy.Connections())
		}
	})
}

func TestAStalledHostIsAnErrorAndNotAMissingFile(t *testing.T) {
	onEach(t, func(s site) {
		host, proxy := s.Behind(s, 0)
		opts := host.Options()
		opts.Patience = 3 * time.Second
		s.fsys = remotetest.Open(s, opts)
		s.must(s.write("a.cfg", "text"))
		proxy.Stall()
		ctx, doubt := gamefs.Doubting(s.Context())
		if gamefs.Exists(ctx, s.fsys, s.cfg("a.cfg")) || !errors.Is(doubt(), gamefs.ErrUnreachable) {
			s.Errorf("the doubt is %v", doubt())
		}
		s.wantError(doubt(), "has not answered for 3s")
		s.fsys.Close()
		_, err := s.read("a.cfg")
		s.wantError(err, "has not answered within 3s")
	}, "OpenSSH", "FTP")
}

// cutAtEachStep writes a file once for each piece of data that the write takes, and cuts the
// connection at that piece. It returns how many of the cuts left the file set aside.
func cutAtEachStep(s site, stayDown bool) (setAside int) {
	earlier, later := strings.Repeat("earlier\n", 5000), strings.Repeat("later\n", 7000)
	host, proxy := s.Behind(s, 0)
	opts := host.Options()
	opts.StateDir = s.TempDir()
	for step, wasCut := 1, true; wasCut; step++ {
		s.put("cfg/a.cfg", earlier)
		s.fsys = remote.New(opts)
		_, err := s.read("a.cfg")
		s.must(err)
		proxy.CutAt(step, stayDown)
		writeErr := s.write("a.cfg", later)
		wasCut = proxy.Mend()
		s.fsys.Close()
		if s.text("cfg/a.cfg") == "" {
			setAside++
		}

		s.fsys = remote.New(opts) // as the next process would
		text, err := s.read("a.cfg")
		s.fsys.Close()
		if err != nil || text != later && (text != earlier || writeErr == nil) || writeErr != nil && !stayDown {
			s.Fatalf("step %d: the write gave %v, and left %d bytes (error: %v)", step, writeErr, len(text), err)
		}
	}
	return setAside
}

func TestAConnectionCutAtEachStepOfAWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("signs in hundreds of times")
	}
	for _, stayDown := range []bool{false, true} {
		t.Run(fmt.Sprint("stayDown=", stayDown), func(t *testing.T) {
			onEach(t, func(s site) {
				swaps, setAside := stayDown && strings.HasSuffix(s.Name(), "Pterodactyl"), cutAtEachStep(s, stayDown)
				// The network joins pieces by chance, so one round of cuts can step over the swap.
				for round := 0; swaps && setAside == 0 && round < 20; round++ {
					setAside = cutAtEachStep(s, stayDown)
				}
				if swaps != (setAside > 0) {
					s.Errorf("%d cuts left the file set aside", setAside)
				}
			}, "OpenSSH with no shell", "Pterodactyl", "FTP")
		})
	}
}

func TestTidyingPutsBackAFileThatWasSetAside(t *testing.T) {
	s := newSite(t, remotetest.Pterodactyl)
	s.put("cfg/.sourcemod-mcp-tmp-was-lost.cfg", "the only copy")
	s.put("cfg/.sourcemod-mcp-tmp-was-whole.cfg", "earlier")
	s.put("cfg/whole.cfg", "later")
	s.must(s.fsys.Tidy(t.Context(), "/cfg"))
	if left, _ := os.ReadDir(s.local + "/cfg"); len(left) != 2 || s.text("cfg/lost.cfg") != "the only copy" || s.text("cfg/whole.cfg") != "later" {
		t.Errorf("the folder holds %v", left)
	}
}
