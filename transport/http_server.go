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
	// callTimeout ends the calls of a request. Streams have none.
	callTimeout = 6 * time.Minute
	// answerTimeout leaves time to read the answer of the longest call.
	answerTimeout  = bodyTimeout + callTimeout + time.Minute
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

func withCallTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, callTimeout)
}

// untilShutdown returns a context that also ends when [Serve] begins to shut down.
func untilShutdown(ctx context.Context) (context.Context, context.CancelFunc) {
	closing, ok := ctx.Value(closingKey{}).(context.Context)
	if !ok {
		return context.WithCancel(ctx)
	}
	return endingWith(ctx, closing)
}
