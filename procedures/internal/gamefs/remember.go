package gamefs

import (
	"context"
	"sync"
)

type memoryKey struct{}

// Remembering returns a context under which a remote FS asks each question once,
// and repeats the answer after that. It is for one piece of work that only reads,
// or that then writes each file once and reads nothing back.
func Remembering(ctx context.Context) context.Context {
	if ctx.Value(memoryKey{}) != nil {
		return ctx
	}
	return Afresh(ctx)
}

// Afresh is [Remembering] with nothing remembered yet.
func Afresh(ctx context.Context) context.Context {
	return context.WithValue(ctx, memoryKey{}, new(sync.Map))
}

// Recall returns what ask returned for the same question under a [Remembering] context, or else calls it.
func Recall[T any](ctx context.Context, question any, ask func() (T, error)) (T, error) {
	memory, ok := ctx.Value(memoryKey{}).(*sync.Map)
	if !ok {
		return ask()
	}
	answer, _ := memory.LoadOrStore(question, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}
