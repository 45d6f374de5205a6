package local

import (
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
)

func emptyFolder(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(dir)
}

func TestDiskKeepsTheContract(t *testing.T) {
	gamefstest.Contract(t, func(t *testing.T) (gamefs.FS, string) { return Disk{}, emptyFolder(t) })
}
