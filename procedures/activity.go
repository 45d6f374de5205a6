package procedures

import (
	"cmp"
	"context"
	"iter"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const defaultActivityLimit = 50

type listActivityInput struct {
	Before    int64         `json:"before" validate:"omitempty,min=1" jsonschema_description:"The id of the last entry of the previous page."`
	Limit     int           `json:"limit" validate:"omitempty,min=1,max=500" jsonschema_description:"50 by default."`
	Account   string        `json:"account"`
	Server    string        `json:"server"`
	Procedure string        `json:"procedure"`
	Outcome   audit.Outcome `json:"outcome" validate:"omitempty,oneof=ok failed preview refused error unknown"`
}

type activityPage struct {
	Entries     []audit.Entry `json:"entries" jsonschema_description:"Newest first."`
	More        bool          `json:"more"`
	LastEventID string        `json:"lastEventId" jsonschema_description:"Give it to activity.watch to get all that follows."`
}

func (a *App) listActivity(ctx context.Context, in listActivityInput) (activityPage, error) {
	filter := audit.Filter{Account: in.Account, Server: in.Server, Procedure: in.Procedure, Outcome: in.Outcome}
	page, err := a.audit.List(ctx, a.activityReader(ctx), filter, in.Before, cmp.Or(in.Limit, defaultActivityLimit))
	return activityPage{Entries: page.Entries, More: page.More, LastEventID: strconv.FormatInt(page.Latest, 10)}, err
}

type watchActivityInput struct {
	LastEventID string `json:"lastEventId" jsonschema_description:"Resume after this entry. Without it, start from now."`
}

func (a *App) watchActivity(ctx context.Context, in watchActivityInput) (iter.Seq2[router.Update[audit.Entry], error], error) {
	after, err := a.activityCursor(ctx, in.LastEventID)
	if err != nil {
		return nil, err
	}
	return func(yield func(router.Update[audit.Entry], error) bool) {
		if in.LastEventID == "" && !yield(bookmark[audit.Entry](after), nil) {
			return
		}
		for entry, err := range a.audit.Watch(ctx, a.activityReader(ctx), after) {
			if !yield(router.Update[audit.Entry]{ID: strconv.FormatInt(entry.ID, 10), Data: entry}, err) {
				return
			}
		}
	}, nil
}

func (a *App) activityCursor(ctx context.Context, lastEventID string) (int64, error) {
	if lastEventID == "" {
		return a.audit.Latest(ctx)
	}
	id, err := strconv.ParseInt(lastEventID, 10, 64)
	if err != nil {
		return 0, router.Errorf(router.BadRequest, "lastEventId: must be the id of an entry")
	}
	return id, nil
}

// activityReader lets a caller see others do what the caller could do too.
func (a *App) activityReader(ctx context.Context) audit.Reader {
	reader := audit.Reader{AccountID: callerOf(ctx).ID, Admin: callerIs(ctx, access.Admin)}
	for _, p := range a.allowedProcedures(ctx) {
		reader.Procedures = append(reader.Procedures, p.Path())
	}
	return reader
}
