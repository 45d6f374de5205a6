package accounts

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type listActivityInput struct {
	Before    int64         `json:"before" validate:"omitempty,min=1" jsonschema_description:"The id of the last entry of the previous page."`
	Limit     int           `json:"limit" default:"50" validate:"min=1,max=500"`
	Account   string        `json:"account"`
	Server    string        `json:"server"`
	Procedure string        `json:"procedure"`
	Outcome   audit.Outcome `json:"outcome" validate:"omitempty,oneof=ok failed preview refused error unknown"`
}

type ActivityPage struct {
	Entries     []audit.Entry `json:"entries" jsonschema_description:"Newest first."`
	More        bool          `json:"more"`
	Note        string        `json:"note,omitempty" jsonschema_description:"On the last page: which entries have been deleted, or why the filter may match none."`
	LastEventID string        `json:"lastEventId" jsonschema_description:"Give it to activity.watch to get all that follows."`
}

func (t Tools) ListActivity(ctx context.Context, in listActivityInput) (ActivityPage, error) {
	filter, doubts := t.activityFilter(ctx, in)
	page, err := t.Audit.List(ctx, t.activityReader(ctx), filter, in.Before, in.Limit)
	out := ActivityPage{Entries: page.Entries, More: page.More, LastEventID: strconv.FormatInt(page.Latest, 10)}
	if err != nil || page.More {
		return out, err
	}
	var notes []string
	if len(page.Entries) == 0 {
		notes = doubts
	}
	missing, err := t.Audit.Missing(ctx)
	for _, loss := range missing {
		notes = append(notes, loss.String())
	}
	out.Note = strings.Join(notes, " ")
	return out, err
}

// activityFilter spells the names as the log does. doubts are about those that
// mean nothing now, which are no error since the log outlives what it names.
func (t Tools) activityFilter(ctx context.Context, in listActivityInput) (filter audit.Filter, doubts []string) {
	filter = audit.Filter{Account: in.Account, Server: in.Server, Procedure: in.Procedure, Outcome: in.Outcome}
	if account, err := t.Directory.AccountNamed(ctx, in.Account); err == nil {
		filter.Account = account.Name
	} else if in.Account != "" && access.CallerIs(ctx, access.Admin) { // others cannot list the accounts
		doubts = append(doubts, "No account has that name now.")
	}
	if in.Server != "" && !slices.Contains(t.Servers, in.Server) {
		doubts = append(doubts, "No server has that name now.")
	}
	all := t.Procedures()
	switch i := slices.IndexFunc(all, func(p *router.Procedure) bool { return p.Path() == in.Procedure || p.ToolName() == in.Procedure }); {
	case i >= 0:
		if filter.Procedure = all[i].Path(); all[i].Kind() != router.KindMutation {
			doubts = append(doubts, "That procedure changes nothing, so only its refusals are recorded.")
		}
	case in.Procedure != "":
		doubts = append(doubts, "No procedure has that name.")
	}
	return filter, doubts
}

type watchActivityInput struct {
	LastEventID string `json:"lastEventId" jsonschema_description:"Resume after this entry. Without it, start from now."`
}

func (t Tools) WatchActivity(ctx context.Context, in watchActivityInput) (iter.Seq2[router.Update[audit.Entry], error], error) {
	after, err := t.activityCursor(ctx, in.LastEventID)
	if err != nil {
		return nil, err
	}
	return func(yield func(router.Update[audit.Entry], error) bool) {
		if in.LastEventID == "" && !yield(router.Update[audit.Entry]{ID: strconv.FormatInt(after, 10), Bookmark: true}, nil) {
			return
		}
		for entry, err := range t.Audit.Watch(ctx, t.activityReader(ctx), after) {
			if !yield(router.Update[audit.Entry]{ID: strconv.FormatInt(entry.ID, 10), Data: entry}, err) {
				return
			}
		}
	}, nil
}

func (t Tools) activityCursor(ctx context.Context, lastEventID string) (int64, error) {
	if lastEventID == "" {
		return t.Audit.Latest(ctx)
	}
	id, err := strconv.ParseInt(lastEventID, 10, 64)
	if err != nil {
		return 0, router.Errorf(router.BadRequest, "lastEventId: must be the id of an entry")
	}
	return id, nil
}

// activityReader lets a caller see others do what the caller could do too.
func (t Tools) activityReader(ctx context.Context) audit.Reader {
	reader := audit.Reader{AccountID: access.CallerOf(ctx).ID, Admin: access.CallerIs(ctx, access.Admin)}
	for _, p := range t.allowedProcedures(ctx) {
		reader.Procedures = append(reader.Procedures, p.Path())
	}
	return reader
}
