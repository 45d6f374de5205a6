// Command sourcemod-mcp gives AI agents and admins control of TF2 and other
// SourceMod game servers. Run it with --help for its subcommands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

const program = "sourcemod-mcp"

const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported ends the program with a failure whose cause is already on stdout.
var errReported = errors.New("failed")

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`
	Verbose bool             `help:"Log details to stderr."`

	Stdio     stdioCommand     `cmd:"" default:"withargs" help:"Serve MCP on stdin and stdout. This is the default command."`
	Init      initCommand      `cmd:"" help:"Write a config, and compile and install the bridge plugin."`
	Doctor    doctorCommand    `cmd:"" help:"Check the set-up, and say how to mend each fault."`
	Call      callCommand      `cmd:"" help:"Call one tool and print its result. With --help, describe that tool."`
	Test      testCommand      `cmd:"" help:"Run a plugin's tests in the game server."`
	Tools     toolsCommand     `cmd:"" help:"List the tools."`
	Serve     serveCommand     `cmd:"" help:"Serve the panel, /api/mcp and /api/trpc over HTTP."`
	Demo      demoCommand      `cmd:"" help:"Serve the same on a simulated game server, with no config and nothing left behind."`
	Key       keyCommand       `cmd:"" help:"Create, list and delete the keys with which agents use /api/mcp."`
	SetupLink setupLinkCommand `cmd:"" help:"Print a one-time link that sets the owner's password."`
	Types     typesCommand     `cmd:"" help:"Print TypeScript types for /api/trpc."`
}

// A terminal is what a subcommand reads and writes.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	log      *slog.Logger
}

func main() {
	tuneCollector()
	os.Exit(run(os.Args[1:]))
}

func newParser(line *commandLine) *kong.Kong {
	return kong.Must(line,
		kong.Name(program),
		kong.Description("Control TF2 and other SourceMod game servers from AI agents, a browser or a shell."),
		kong.Help(printHelp),
		kong.Vars{
			"version":     program + " " + version(),
			"config_help": "The config file. Default: $SM_MCP_CONFIG, config.json beside this program, then the user's config folder.",
		},
	)
}

func run(args []string) int {
	var line commandLine
	command, err := newParser(&line).Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\nRun `%[1]s --help` for usage.\n", program, err)
		return exitUsage
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends us at once
	// A client that closes our stdout must not end us before we have cleaned up.
	signal.Ignore(syscall.SIGPIPE)

	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: logLevel(command.Selected().Name, line.Verbose)}))
	command.BindTo(ctx, (*context.Context)(nil))
	switch err := command.Run(&terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr, log: log}); {
	case err == nil:
		return 0
	case !errors.Is(err, errReported):
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
	}
	return exitFailure
}

// logLevel keeps routine news out of the output of a command that someone is waiting to read.
func logLevel(subcommand string, verbose bool) slog.Level {
	switch {
	case verbose:
		return slog.LevelDebug
	case subcommand == "stdio" || subcommand == "serve":
		return slog.LevelInfo
	}
	return slog.LevelWarn
}
