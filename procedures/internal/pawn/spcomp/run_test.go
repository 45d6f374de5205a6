package spcomp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// misbehaving returns a compiler whose program is a shell script.
func misbehaving(t *testing.T, script string) *Compiler {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	c := &Compiler{Bin: filepath.Join(t.TempDir(), "spcomp"), WorkDir: t.TempDir()}
	if err := os.WriteFile(c.Bin, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return c
}

var anyJob = Job{Source: "a.sp", Text: "x"}

func TestMissingCompilerSaysWhereToGetIt(t *testing.T) {
	for _, bin := range []string{"", filepath.Join(t.TempDir(), "spcomp64")} {
		_, err := (&Compiler{Bin: bin}).Compile(t.Context(), anyJob)
		if err == nil || !strings.Contains(err.Error(), "sourcemod.net/downloads") {
			t.Errorf("Bin %q: %v", bin, err)
		}
	}
}

func TestCompilerThatIsNotExecutable(t *testing.T) {
	c := misbehaving(t, "")
	if err := os.Chmod(c.Bin, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Compile(t.Context(), anyJob); err == nil || !strings.Contains(err.Error(), "chmod +x") {
		t.Error(err)
	}
}

func TestCrashIsAFailedBuild(t *testing.T) {
	build, err := misbehaving(t, "echo out of memory; exit 3").Compile(t.Context(), anyJob)
	if err != nil || build.OK || len(build.Errors) != 1 || build.Raw != "out of memory" {
		t.Errorf("%+v, %v", build, err)
	}
}

func TestLimitsStopTheCompiler(t *testing.T) {
	slow := misbehaving(t, "exec sleep 600")
	if _, _, err := run(t.Context(), time.Millisecond, slow.Bin, slow.WorkDir, nil); err == nil || !strings.Contains(err.Error(), "time limit") {
		t.Errorf("a slow compile: %v", err)
	}
	loud := misbehaving(t, "exec yes")
	if _, err := loud.Compile(t.Context(), anyJob); !errors.Is(err, errTooLoud) {
		t.Errorf("a loud compile: %v", err)
	}
	if left, _ := os.ReadDir(loud.WorkDir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCompilersShareTheSlots(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for range cap(slots) {
		c := misbehaving(t, "exec sleep 600")
		running.Go(func() { _, _ = c.Compile(ctx, anyJob) })
	}
	for len(slots) < cap(slots) {
		time.Sleep(time.Millisecond)
	}
	quick := misbehaving(t, "exit 1")
	waiting, giveUp := context.WithTimeout(ctx, 200*time.Millisecond)
	defer giveUp()
	if _, err := quick.Compile(waiting, anyJob); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with every slot taken: %v", err)
	}
	cancel()
	running.Wait()
	if _, err := quick.Compile(t.Context(), anyJob); err != nil {
		t.Errorf("with the slots free: %v", err)
	}
}
