package errorlog

import (
	"context"
	"regexp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const maxCoreCfgBytes = 1 << 20

var loggingOff = regexp.MustCompile(`(?im)^\s*"?Logging"?\s+"?off\b`)

// LoggingIsOff reports whether the core.cfg in SourceMod's folder keeps it from logging any error.
func LoggingIsOff(ctx context.Context, fsys gamefs.FS, sourceModDir string) bool {
	// Without the file, logging is on.
	content, _ := gamefs.ReadFile(ctx, fsys, gamefs.At(gamefs.Join(sourceModDir, "configs/core.cfg")), maxCoreCfgBytes)
	return loggingOff.Match(content)
}
