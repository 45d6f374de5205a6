package game

import (
	"context"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// glanceTime keeps a dead server from holding up a result that does not need it.
const glanceTime = time.Second

// Glance returns a link's status as far as it can be had within a second.
func Glance(ctx context.Context, link *plugin.Link) plugin.Status {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	return link.Status(ctx)
}

// Explain lets callers read the link's errors, whose text is written for them.
func Explain(err error) error {
	if _, coded := errors.AsType[*router.Error](err); coded {
		return err
	}
	switch {
	case errors.Is(err, plugin.ErrInvalid):
		return router.Errorf(router.BadRequest, "%w", err)
	case errors.Is(err, plugin.ErrUnreachable):
		return router.Errorf(router.ServiceUnavailable, "%w", err)
	case errors.Is(err, plugin.ErrOutcomeUnknown):
		return router.Errorf(router.Timeout, "%w", err)
	}
	return err
}
