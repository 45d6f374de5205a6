package spcomp

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var errTooLoud = router.Errorf(router.PayloadTooLarge, "the compile was stopped at the output limit of %d MiB", maxOutputBytes>>20)

// run waits for a free slot, then runs the compiler within its limits.
func run(ctx context.Context, limit time.Duration, bin, dir string, args []string) (printed string, succeeded bool, err error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return "", false, context.Cause(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(limit, func() {
		stop(router.Errorf(router.Timeout, "the compile was stopped at the time limit of %v; look for a macro that expands for ever", limit))
	}).Stop()

	output := &boundedOutput{overflow: func() { stop(errTooLoud) }}
	cmd := exec.CommandContext(ctx, bin, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.WaitDelay = time.Second // a wrapper script's child may hold the pipe open

	err = cmd.Run()
	if ctx.Err() != nil {
		return "", false, context.Cause(ctx)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return "", false, router.Errorf(router.PreconditionFailed, "the compiler does not start (%v): %s", err, whereToGet)
	}
	return output.text.String(), err == nil, nil
}

type boundedOutput struct {
	text     strings.Builder
	overflow func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutputBytes {
		b.overflow()
		return 0, errTooLoud
	}
	return b.text.Write(p)
}
