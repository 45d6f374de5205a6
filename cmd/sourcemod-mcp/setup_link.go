package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

// minuteLayout is how times are shown to the person at the terminal.
const minuteLayout = "2006-01-02 15:04"

type setupLinkCommand struct {
	Config string `arg:"" optional:"" help:"${config_help}"`
}

func (c *setupLinkCommand) Run(ctx context.Context, term *terminal) error {
	return withApp(ctx, term, c.Config, func(app *procedures.App, config procedures.Config) error {
		link, err := newOwnerLink(ctx, app, config, linkRequest{})
		if err != nil {
			return err
		}
		fmt.Fprintf(term.err, "%s `%s serve` must be running.\n", link.advice(), program)
		_, err = fmt.Fprintln(term.out, link.URL)
		return err
	})
}

type ownerLink struct {
	URL       string
	ExpiresAt time.Time
}

// linkRequest is the input of accounts.new_link.
type linkRequest struct {
	Name        string `json:"name"`
	KeepPending bool   `json:"keepPending,omitempty"`
}

func newOwnerLink(ctx context.Context, app *procedures.App, config procedures.Config, request linkRequest) (ownerLink, error) {
	request.Name = app.Owner("").Name
	link, err := callAsOwner[ownerLink](ctx, app, "accounts.new_link", request)
	if err != nil {
		return ownerLink{}, err
	}
	// The process that answered may have read the config before its port was changed.
	link.URL = config.PanelURL() + link.URL[strings.LastIndex(link.URL, "/"):]
	return link, nil
}

func (l ownerLink) advice() string {
	return fmt.Sprintf("This link sets the owner's password. It works once, until %s.", l.ExpiresAt.Local().Format(minuteLayout))
}
