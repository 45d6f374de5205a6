package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type keyCommand struct {
	Config string `placeholder:"CONFIG" help:"${config_help}"`

	Create keyCreateCommand `cmd:"" help:"Print a new key for the owner account. It is not shown again."`
	List   keyListCommand   `cmd:"" help:"List every account's keys."`
	Delete keyDeleteCommand `cmd:"" help:"Delete a key. It is refused from its next call."`
}

// keyCreateCommand is also the input of keys.create.
type keyCreateCommand struct {
	Name          string   `json:"name" arg:"" help:"Says who or what will hold the key."`
	Role          string   `json:"role" required:"" placeholder:"ROLE" help:"viewer, moderator or admin."`
	Server        []string `json:"servers,omitzero" placeholder:"NAME" help:"Limit a viewer's or moderator's key to these servers."`
	ExpiresInDays *int     `json:"expiresInDays,omitzero" placeholder:"DAYS" help:"Without it the key does not expire."`
}

func (c *keyCreateCommand) Run(ctx context.Context, term *terminal, parent *keyCommand) error {
	return withApp(ctx, term, parent.Config, func(app *procedures.App, _ procedures.Config) error {
		created, err := callAsOwner[struct{ Key string }](ctx, app, "keys.create", c)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(term.out, created.Key)
		return err
	})
}

type keyListCommand struct{}

type listedKey struct {
	Name, Account, Prefix, Role string
	Servers                     []string
	ExpiresAt, LastUsedAt       time.Time
	Expired                     bool
}

func (*keyListCommand) Run(ctx context.Context, term *terminal, parent *keyCommand) error {
	return withApp(ctx, term, parent.Config, func(app *procedures.App, _ procedures.Config) error {
		list, err := callAsOwner[struct{ Keys []listedKey }](ctx, app, "keys.list", struct{}{})
		if err != nil {
			return err
		}
		return printKeys(term.out, list.Keys)
	})
}

func printKeys(out io.Writer, keys []listedKey) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKEY\tROLE\tACCOUNT\tSERVERS\tLAST USED\tEXPIRES")
	for _, key := range keys {
		expires := timeOrNever(key.ExpiresAt)
		if key.Expired {
			expires = "expired"
		}
		fmt.Fprintf(table, "%s\t%s...\t%s\t%s\t%s\t%s\t%s\n", key.Name, key.Prefix, key.Role, key.Account,
			cmp.Or(strings.Join(key.Servers, ","), "all"), timeOrNever(key.LastUsedAt), expires)
	}
	return table.Flush()
}

func timeOrNever(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format(minuteLayout)
}

// keyDeleteCommand is also the input of keys.delete.
type keyDeleteCommand struct {
	Name    string `json:"name" arg:"" help:"The key's name."`
	Account string `json:"account" placeholder:"NAME" help:"Whose key it is, if not the owner's."`
}

func (c *keyDeleteCommand) Run(ctx context.Context, term *terminal, parent *keyCommand) error {
	return withApp(ctx, term, parent.Config, func(app *procedures.App, _ procedures.Config) error {
		_, err := callAsOwner[struct{}](ctx, app, "keys.delete", c)
		return err
	})
}
