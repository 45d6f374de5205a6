package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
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

// Serve serves handler on listener, with timeouts, until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	base := context.WithValue(context.WithoutCancel(ctx), closingKey{}, ctx)
	var strangers lobby
	server := &http.Server{
		Handler:           strangers.thinning(handler),
		ConnContext:       strangers.enter,
		ConnState:         strangers.track,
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

// WithCallTimeout bounds the calls of one request.
func WithCallTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, callTimeout)
}

// UntilShutdown returns a context that also ends when [Serve] begins to shut down.
func UntilShutdown(ctx context.Context) (context.Context, context.CancelFunc) {
	closing, ok := ctx.Value(closingKey{}).(context.Context)
	if !ok {
		return context.WithCancel(ctx)
	}
	return door.EndingWith(ctx, closing)
}
