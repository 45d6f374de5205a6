package local

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

const (
	busyPatience = 3 * time.Second
	busyPause    = 10 * time.Millisecond

	errSharingViolation = syscall.Errno(32)
)

var errBusy = errors.New("another program has it open, or it is read-only")

// whenFree tries a change again while Windows refuses it. It will not replace or delete a file
// that is open elsewhere, as one is for a moment in the game, an editor or a virus scanner.
func whenFree(ctx context.Context, change func() error) error {
	for deadline := time.Now().Add(busyPatience); ; time.Sleep(busyPause) {
		err := change()
		if !errors.Is(err, syscall.ERROR_ACCESS_DENIED) && !errors.Is(err, errSharingViolation) {
			return err
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("%w (%w)", errBusy, err)
		}
	}
}
