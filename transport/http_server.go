package transport

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = time.Minute
	// answerTimeout covers running a call and writing its answer. Streams renew theirs.
	answerTimeout  = 5 * time.Minute
	idleTimeout    = 2 * time.Minute
	shutdownGrace  = 10 * time.Second
	maxHeaderBytes = 64 << 10
)

// closingKey holds the context that ends when the server begins to shut down.
type closingKey struct{}

// Serve serves handler on listener, with timeouts, until ctx ends. It then
// ends the open streams, gives the calls in flight some seconds to finish,
// and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	base := context.WithValue(context.WithoutCancel(ctx), closingKey{}, ctx)
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      answerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(base, shutdownGrace)
	defer cancel()
	err := server.Shutdown(grace)
	if served := <-failed; !errors.Is(served, http.ErrServerClosed) {
		return served
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// untilShutdown returns a context that also ends when [Serve] begins to shut down.
func untilShutdown(ctx context.Context) (context.Context, context.CancelFunc) {
	closing, ok := ctx.Value(closingKey{}).(context.Context)
	if !ok {
		return context.WithCancel(ctx)
	}
	return endingWith(ctx, closing)
}

// endingWith returns a child of ctx that also ends when other does.
func endingWith(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() { stop(); cancel() }
}
