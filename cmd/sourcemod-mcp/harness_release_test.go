package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// lastRelease is the commit whose users must lose nothing by upgrading.
const lastRelease = "78ae7a2"

// buildRelease builds that commit's binary from this repository's history, or skips without it.
func buildRelease(t testing.TB) string {
	t.Helper()
	source := t.TempDir()
	checkout := exec.Command("git", "-C", "../..", "--work-tree", source, "checkout", lastRelease, "--", ".")
	checkout.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(t.TempDir(), "index"))
	if output, err := checkout.CombinedOutput(); err != nil {
		t.Skipf("git cannot give the sources of %s: %v\n%s", lastRelease, err, output)
	}
	return buildBinary(t, source)
}

// buildBinary builds the program from a checkout, as task dist does.
func buildBinary(t testing.TB, source string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), program+".exe")
	build := exec.Command("go", "build", "-C", source, "-trimpath", "-buildvcs=false", "-ldflags", "-s -w", "-o", binary, "./cmd/"+program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, output)
	}
	return binary
}
