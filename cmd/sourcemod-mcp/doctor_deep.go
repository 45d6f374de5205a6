package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type deepFindings struct {
	OK     bool
	Setup  string
	Checks []struct {
		Name, Status, Detail string
		Shape                []string
	}
}

const deepPreface = "The lines below hold no password, address, path, player's name or SteamID, so they can go into a bug report.\n\n"

// reportDeep gives the usual checks by name alone, since their details hold paths and addresses.
func reportDeep(ctx context.Context, term *terminal, app *procedures.App, usual diagnosis) error {
	var summary strings.Builder
	fmt.Fprintf(&summary, "%s %s on %s/%s\n", program, version(), runtime.GOOS, runtime.GOARCH)
	writeUsual(&summary, usual, "")
	ok, previous := usual.OK, ""
	for _, check := range usual.Checks {
		if check.Server == previous {
			continue
		}
		previous = check.Server
		watched, erase := showProgress(ctx, term.err)
		found, err := callAsOwner[deepFindings](watched, app, "doctor_deep", map[string]string{"server": check.Server})
		erase()
		if err != nil {
			return err
		}
		fmt.Fprintf(&summary, "\nServer %s: %s\n", check.Server, found.Setup)
		writeUsual(&summary, usual, check.Server)
		found.write(&summary)
		ok = ok && found.OK
	}
	fmt.Fprint(term.out, deepPreface, summary.String())
	if !ok {
		return errReported
	}
	return nil
}

func writeUsual(out io.Writer, usual diagnosis, server string) {
	for _, check := range usual.Checks {
		if check.Server == server && check.Status != "ok" {
			fmt.Fprintf(out, "%-5s %s: doctor without --deep has the details.\n", strings.ToUpper(check.Status), check.Name)
		}
	}
}

func (f deepFindings) write(out io.Writer) {
	for _, check := range f.Checks {
		fmt.Fprintf(out, "%-5s %s: %s\n", strings.ToUpper(check.Status), check.Name, check.Detail)
		for _, line := range check.Shape {
			fmt.Fprintf(out, "      | %s\n", line)
		}
	}
}
