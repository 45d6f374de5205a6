package game

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// stopGrace bounds how long an unreachable game server can hold up our exit.
const stopGrace = 3 * time.Second

// Jobs is the work that only the process holding the lock does. All of it is
// registered while the app is built.
type Jobs struct {
	starts                []func()
	loops, drains, sweeps []func(context.Context)

	mu      sync.Mutex
	cancel  context.CancelFunc // nil unless started
	running sync.WaitGroup
}

// add registers work that runs from start until its context ends.
func (j *Jobs) add(loop func(context.Context)) { j.loops = append(j.loops, loop) }

// Always registers work of the whole app that runs from start until its context ends.
func (j *Jobs) Always(loop func(context.Context)) { j.add(loop) }

// Every registers a step that runs at the start and then at each interval. A
// fault is logged as "cannot WHAT", once for as long as it lasts.
func (j *Jobs) Every(interval time.Duration, log *slog.Logger, what string, step func(context.Context) error) {
	j.add(func(ctx context.Context) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ctx.Err() == nil; {
			err := step(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				log.Warn("cannot "+what, "error", err)
			}
			failing = err != nil
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	})
}

// onStart registers quick work that must be done before any call is served.
func (j *Jobs) onStart(start func()) { j.starts = append(j.starts, start) }

// onSweep registers a part of [Jobs.Sweep].
func (j *Jobs) onSweep(sweep func(context.Context)) { j.sweeps = append(j.sweeps, sweep) }

// onStop registers last work, which runs while the loops still do.
func (j *Jobs) onStop(drain func(context.Context)) { j.drains = append(j.drains, drain) }

// Start runs the jobs, unless they are running.
func (j *Jobs) Start(ctx context.Context) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cancel != nil {
		return
	}
	ctx, j.cancel = context.WithCancel(ctx)
	for _, start := range j.starts {
		start()
	}
	for _, loop := range j.loops {
		j.running.Go(func() { loop(ctx) })
	}
}

// Sweep ends every scratch script.
func (j *Jobs) Sweep() {
	for _, sweep := range j.sweeps {
		sweep(context.Background())
	}
}

// Stop ends the jobs and waits for them.
func (j *Jobs) Stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cancel == nil {
		return
	}
	grace, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	var draining sync.WaitGroup
	for _, drain := range j.drains {
		draining.Go(func() { drain(grace) })
	}
	draining.Wait()

	j.cancel()
	j.running.Wait()
	j.cancel = nil
}
