// Package meanwhile lets a call do other work while it waits for a disk or a network.
package meanwhile

import "sync"

// Do starts work, and returns the function that waits for its result. A panic
// reaches whoever waits, so that it fails one call and does not end the process.
func Do[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}
