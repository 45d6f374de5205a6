package probe

import (
	"context"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// fileTime bounds writing the file and removing it, which go on after the caller has left.
const fileTime = 20 * time.Second

// checkBOM has the game run a cfg as Notepad saves it, which only prints.
func (r trial) checkBOM(ctx context.Context) Finding {
	if r.cfgDir == "" {
		return skipped("The config names no cfg folder.")
	}
	// If we are killed, the next start clears away a file of this name.
	file := gamefs.Name{Root: r.cfgDir, Rel: gamefs.TempName() + ".cfg"}
	first, second := newWord(), newWord()
	text := textfile.BOM + "echo " + first + "\r\necho " + second + "\r\n"

	if surely(ctx, func(ctx context.Context) error {
		return gamefs.WriteFile(ctx, r.files, file, []byte(text), gamefs.WriteOptions{Unsynced: true})
	}) != nil {
		return skipped("A file could not be written in the cfg folder.")
	}
	found := r.execEchoes(ctx, file.Rel, first, second)
	if surely(ctx, func(ctx context.Context) error { return r.files.Remove(ctx, file) }) != nil {
		return failed("", "The test's file could not be removed from the cfg folder; the next start of sourcemod-mcp tries again.")
	}
	return found
}

// surely finishes a step even if ctx ends, since a file that is half written could not be removed.
func surely(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fileTime)
	defer cancel()
	return step(ctx)
}

func (r trial) execEchoes(ctx context.Context, name, first, second string) Finding {
	output, err := r.link.Console(ctx, "exec "+name)
	switch printed := output.Text; {
	case err != nil:
		return unanswered("exec", err)
	case printsLine(printed, first) && printsLine(printed, second):
		return passed("Both lines of a file with a byte order mark and CRLF ran.")
	case printsLine(printed, second):
		return failed(printed, "The game skips the first line of a file that starts with a byte order mark.")
	case strings.Contains(printed, "not present") || strings.Contains(printed, "couldn't exec"):
		return failed("", "The game does not find a new file in the cfg folder.")
	default:
		return failed(printed, "The reply to `exec` lacks what the file prints.")
	}
}
