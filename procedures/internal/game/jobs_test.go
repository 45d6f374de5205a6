package game

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRepeatedJobLogsEachSpellOfFaultsOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			j    Jobs
			logs strings.Builder
			runs int
		)
		full := errors.New("the disk is full")
		outcomes := []error{full, full, nil, full}
		j.Every(time.Hour, slog.New(slog.NewTextHandler(&logs, nil)), "prune", func(context.Context) error {
			runs++
			return outcomes[runs-1]
		})
		j.Start(t.Context())
		time.Sleep(3*time.Hour + time.Minute)
		j.Stop()
		if runs != len(outcomes) || strings.Count(logs.String(), "cannot prune") != 2 {
			t.Errorf("%d runs logged:\n%s", runs, &logs)
		}
	})
}
