package main

import (
	"os"
	"os/exec"
	"testing"
)

// withOwnTemp gives cmd a temporary folder, and returns a check that it is left empty.
func withOwnTemp(t *testing.T, cmd *exec.Cmd) (wantEmpty func()) {
	t.Helper()
	temp := t.TempDir()
	cmd.Env = append(cmd.Env, "TMPDIR="+temp, "TMP="+temp)
	return func() {
		t.Helper()
		if left, err := os.ReadDir(temp); len(left) > 0 || err != nil {
			t.Errorf("left behind: %v (%v)", left, err)
		}
	}
}

func TestTypesNeedsNoConfigAndLeavesNothing(t *testing.T) {
	t.Parallel()
	cmd := command(t, "types")
	cmd.Env = append(cmd.Env, "SM_MCP_CONFIG=missing.json")
	wantEmpty := withOwnTemp(t, cmd)
	finish(t, cmd).want(t, 0, "AppRouter", `"cfg.get_cvar"`, `"activity.watch"`)
	wantEmpty()
}
