package procedures

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestDoctorSaysWhenItChecksAnOldConfig(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Paths.GameRoot, config.RCON.Port, config.RCON.Password = "", freePort(t), "nothing listens"
	putFile(t, config.File, "{}")
	app := startApp(t, config)
	isStale := func() bool {
		return strings.Contains(call[diagnosis](app, "doctor", nil).Checks[0].Detail, "has changed")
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
