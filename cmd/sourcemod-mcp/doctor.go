package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type doctorCommand struct {
	Config        string `arg:"" optional:"" help:"${config_help}"`
	RetryPassword bool   `help:"Try once more an RCON or file password that the server refused. It bans an address that keeps trying."`
	Deep          bool   `help:"Also try the running game's console, player list, ban list and profiler, harmlessly, and print a summary that is safe to paste into a bug report."`
}

type diagnosis struct {
	OK     bool
	Checks []struct{ Server, Name, Status, Detail, Fix string }
}

func (c *doctorCommand) Run(ctx context.Context, term *terminal) error {
	return withAppOptions(ctx, term, c.Config, procedures.Options{Diagnosing: true, ShortLived: true}, func(app *procedures.App, config procedures.Config) error {
		found, err := callAsOwner[diagnosis](ctx, app, "doctor", struct {
			RetryPassword bool `json:"retryPassword,omitempty"`
		}{c.RetryPassword})
		if err != nil {
			return err
		}
		if c.Deep {
			return reportDeep(ctx, term, app, found)
		}
		var server string
		for _, check := range found.Checks {
			if check.Server != server && len(config.Servers) > 0 {
				server = check.Server
				fmt.Fprintf(term.out, "\nServer %s\n", heading(server, config))
			}
			fmt.Fprintf(term.out, "%-5s %s: %s\n", strings.ToUpper(check.Status), check.Name, check.Detail)
			if check.Fix != "" {
				fmt.Fprintf(term.out, "      %s\n", check.Fix)
			}
		}
		if !found.OK {
			return errReported
		}
		return nil
	})
}

// heading says where a server's keys are, as the checks name them without it.
func heading(server string, config procedures.Config) string {
	if _, further := config.Servers[server]; further {
		return fmt.Sprintf("%s (its keys are under servers.%[1]s)", server)
	}
	return server
}
