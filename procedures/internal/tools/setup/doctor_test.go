package setup_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
)

func TestDoctorSaysWhenItChecksAnOldConfig(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Paths.GameRoot, config.RCON.Port, config.RCON.Password = "", apptest.FreePort(t), "nothing listens"
	apptest.PutFile(t, config.File, "{}")
	app := apptest.Start(t, config)
	isStale := func() bool {
		return strings.Contains(apptest.Call[setup.Diagnosis](app, "doctor", nil).Checks[0].Detail, "has changed")
	}
	if isStale() {
		t.Error("a config from before the start counts as changed")
	}
	if err := os.Chtimes(config.File, time.Time{}, time.Now()); err != nil {
		t.Fatal(err)
	}
	if !isStale() {
		t.Error("an edit goes unnoticed")
	}
}
