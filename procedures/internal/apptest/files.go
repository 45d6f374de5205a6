package apptest

import (
	"os"
	"path/filepath"
	"testing"
)

// Plant writes a file under the game folder, and returns its path.
func (a *App) Plant(name, content string) string {
	a.T.Helper()
	path := filepath.Join(a.Paths.GameRoot, name)
	PutFile(a.T, path, content)
	return path
}

func (a *App) FileIs(path, want string) {
	a.T.Helper()
	if got := FileText(a.T, path); got != want {
		a.T.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// PutFile writes a file and the folders above it.
func PutFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func FileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
