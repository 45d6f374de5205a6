package brief

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	maxKeptResults = 64
	maxKeptBytes   = 16 << 20
	pageBytes      = 16 << 10
)

// A Shelf keeps what was cut from the latest results, so that reading on does
// not mean running a command twice. It is in memory, because a result may hold
// a secret. The zero value works.
type Shelf struct {
	mu      sync.Mutex
	results []keptResult // oldest first
	bytes   int
}

type keptResult struct {
	id, reader string
	rests      map[string]string // by field
	bytes      int
}

// readerOf is the same for callers who would be told the same things.
func readerOf(caller router.Caller) string {
	return fmt.Sprintf("%q %q %q", caller.ID, caller.Role, caller.Scopes)
}

func (s *Shelf) keep(id string, caller router.Caller, cuts []Cut) {
	if len(cuts) == 0 {
		return
	}
	kept := keptResult{id: id, reader: readerOf(caller), rests: map[string]string{}}
	for _, cut := range cuts {
		rest := cut.rest()
		kept.rests[cut.Field] += rest
		kept.bytes += len(rest)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results, s.bytes = append(s.results, kept), s.bytes+kept.bytes
	for len(s.results) > maxKeptResults || len(s.results) > 1 && s.bytes > maxKeptBytes {
		s.bytes -= s.results[0].bytes
		s.results = slices.Delete(s.results, 0, 1)
	}
}

func (s *Shelf) find(id string, caller router.Caller) (rests map[string]string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.results {
		if kept.id == id && kept.reader == readerOf(caller) {
			return kept.rests, true
		}
	}
	return nil, false
}

// RestDoc describes [Shelf.Rest] as a tool.
const RestDoc = "Read what brief cut from one field of a recent result, 16 KB at a time: a text's remainder, or a list's other items, one a line."

// RestInput names a part of what was cut.
type RestInput struct {
	ID     string `json:"id" validate:"required,max=32"`
	Field  string `json:"field" validate:"required,max=1024"`
	Offset int    `json:"offset,omitempty" validate:"min=0"`
}

// Rest returns a page of what was cut from one of the caller's results.
func (s *Shelf) Rest(ctx context.Context, in RestInput) (string, error) {
	caller, _ := router.CallerFrom(ctx)
	rests, ok := s.find(in.ID, caller)
	if !ok {
		return "", router.Errorf(router.NotFound, "id: no result of yours has it; the last %d are kept, until the program ends. A call without brief gives a whole result, but runs again", maxKeptResults)
	}
	rest, ok := rests[in.Field]
	if !ok {
		return "", router.Errorf(router.NotFound, "field: nothing was cut from it, but from %s", strings.Join(slices.Sorted(maps.Keys(rests)), ", "))
	}
	if in.Offset >= len(rest) {
		return "", router.Errorf(router.BadRequest, "offset: must be less than %d", len(rest))
	}
	page := startOf(rest[in.Offset:], pageBytes)
	if next := in.Offset + len(page); next < len(rest) {
		page += fmt.Sprintf("\n[%d more bytes: call again with offset %d.]", len(rest)-next, next)
	}
	return page, nil
}
