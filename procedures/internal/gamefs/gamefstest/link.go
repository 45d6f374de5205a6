package gamefstest

import (
	"os"
	"runtime"
	"testing"
)

// Link makes name a symbolic link to target on this machine's disk. It skips the test
// where there can be none: Windows may refuse one, and Wine only pretends to make it.
func Link(t testing.TB, target, name string) {
	t.Helper()
	err := os.Symlink(target, name)
	if err == nil {
		_, err = os.Readlink(name)
	}
	switch {
	case err != nil && runtime.GOOS == "windows":
		t.Skip("this Windows makes no symbolic links")
	case err != nil:
		t.Fatal(err)
	}
}
