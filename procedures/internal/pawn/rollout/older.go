package rollout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// An olderRollout is how releases before change sets noted a rollout that had not ended.
type olderRollout struct {
	File       string
	Previous   *workspace.Content // nil if there was no file
	WasRunning bool
	BuildHash  [sha256.Size]byte
}

// adoptOlder puts the file of each such rollout back, and leaves the rest of its rollback as an abandoned trial.
func (r *Rollouts) adoptOlder(ctx context.Context) error {
	older := ledger.Ledger[olderRollout](r.OlderStateDir)
	entries, err := older.Read()
	for key, entry := range entries {
		if entry != nil {
			if err := r.adopt(ctx, *entry); err != nil {
				return err
			}
		}
		err = errors.Join(err, older.Forget(key))
	}
	return err
}

func (r *Rollouts) adopt(ctx context.Context, older olderRollout) error {
	file, err := r.Files.At(ctx, workspace.Plugins, older.File)
	if err != nil {
		return err
	}
	var overtaken bool
	err = file.Update(ctx, func(now *workspace.Content) (*workspace.Content, error) {
		if now != nil && sha256.Sum256(now.Data) == older.BuildHash {
			return older.Previous, nil
		}
		overtaken = (now == nil) != (older.Previous == nil) || !bytes.Equal(now.Bytes(), older.Previous.Bytes())
		return now, nil
	})
	if err != nil || overtaken {
		return err
	}
	trial, err := r.Files.Try(ctx, earlierState{File: older.File, HadFile: older.Previous != nil, WasRunning: older.WasRunning})
	if err == nil {
		trial.Abandon()
	}
	return err
}
