package gamefstest

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

func TestMemoryKeepsTheContract(t *testing.T) {
	Contract(t, func(*testing.T) (gamefs.FS, string) { return NewMemory("/srv/tf"), "/srv/tf" })
}
