package fleet

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A restartingGame stops answering after one time, and answers as a new run after another.
type restartingGame struct{ downAt, upAt time.Duration }

func (g restartingGame) MarkRun(context.Context) (func(context.Context) (bool, error), error) {
	marked := time.Now()
	return func(context.Context) (bool, error) {
		if age := time.Since(marked); age < g.downAt || age >= g.upAt {
			return age < g.downAt, nil
		}
		return false, errors.New("no answer")
	}, nil
}

func TestARestartIsJudgedByWhatBecomesOfTheGame(t *testing.T) {
	const never = 100 * time.Hour
	for _, tt := range []struct {
		game         restartingGame
		answer, want verdict
		reason       string
	}{
		{restartingGame{0, 40 * time.Second}, unknown, succeeded, "again after 40s"},
		{restartingGame{5 * time.Second, 3 * time.Minute}, succeeded, succeeded, "again after 3m0s"},
		{restartingGame{0, never}, succeeded, failed, "4m0s later it had not come back"},
		{restartingGame{never, never}, succeeded, failed, "30s later the game had not stopped"},
		{restartingGame{0, 0}, held, held, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := watchRestart(t.Context(), tt.game, func(context.Context) ending { return ending{verdict: tt.answer} })
			if got.verdict != tt.want || !strings.Contains(got.reason, tt.reason) {
				t.Errorf("%+v gave %+v", tt, got)
			}
		})
	}
}
