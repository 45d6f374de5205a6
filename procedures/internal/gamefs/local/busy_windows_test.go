package local

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

func TestAChangeWaitsForAFileThatIsOpenElsewhere(t *testing.T) {
	for what, change := range map[string]func(gamefs.Name) error{
		"write": func(name gamefs.Name) error {
			return gamefs.WriteFile(t.Context(), Disk{}, name, nil, gamefs.WriteOptions{})
		},
		"rename": func(name gamefs.Name) error { return Disk{}.Rename(t.Context(), name, "b.cfg") },
		"remove": func(name gamefs.Name) error { return Disk{}.Remove(t.Context(), name) },
	} {
		synctest.Test(t, func(t *testing.T) {
			name := gamefs.Name{Root: filepath.ToSlash(t.TempDir()), Rel: "a.cfg"}
			written := os.WriteFile(name.String(), []byte("earlier"), 0o600)
			held, err := os.Open(name.String())
			if err := errors.Join(written, err); err != nil {
				t.Fatal(err)
			}
			if err := change(name); err == nil || !strings.Contains(err.Error(), "another program has it open") {
				t.Errorf("to %s a file that stays open gives %v", what, err)
			}
			time.AfterFunc(busyPatience/2, func() { _ = held.Close() })
			if text, _ := os.ReadFile(name.String()); string(text) != "earlier" {
				t.Errorf("a refused %s left %q", what, text)
			}
			if err := change(name); err != nil {
				t.Errorf("to %s a file that is soon closed gives %v", what, err)
			}
		})
	}
}
