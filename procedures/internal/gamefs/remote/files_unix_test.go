//go:build unix

package remote_test

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
)

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	onEach(t, func(s site) {
		s.put("cfg/a.cfg", "old")
		s.must(os.Chmod(s.local+"/cfg/a.cfg", 0o640), s.write("a.cfg", "new"), s.write("b.cfg", "new"))
		for name, want := range map[string]fs.FileMode{"a.cfg": 0o640, "b.cfg": 0o644} {
			if info, err := os.Stat(s.local + "/cfg/" + name); err != nil || info.Mode() != want {
				s.Errorf("%s is %v (error: %v), want the mode %v", name, info, err, want)
			}
		}
	}, "OpenSSH", "Pterodactyl")
}

func TestAPipeIsNotOpened(t *testing.T) {
	s := newSite(t, remotetest.OpenSSH)
	s.put("cfg/a.cfg", "")
	s.must(syscall.Mkfifo(s.local+"/cfg/pipe", 0o644))
	if _, err := s.read("pipe"); !errors.Is(err, gamefs.ErrIrregular) {
		t.Errorf("got %v", err)
	}
}
