//go:build !windows

package local

import "context"

// whenFree need not wait, since only Windows keeps an open file from being replaced.
func whenFree(_ context.Context, change func() error) error { return change() }
