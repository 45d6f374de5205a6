package main

// accessCommands is embedded in commandLine.
type accessCommands struct {
	Serve     serveCommand     `cmd:"" help:"Serve the panel, /api/mcp and /api/trpc over HTTP."`
	Demo      demoCommand      `cmd:"" help:"Serve the same on a simulated game server, with no config and nothing left behind."`
	Key       keyCommand       `cmd:"" help:"Create, list and delete the keys with which agents use /api/mcp."`
	SetupLink setupLinkCommand `cmd:"" help:"Print a one-time link that sets the owner's password."`
	Types     typesCommand     `cmd:"" help:"Print TypeScript types for /api/trpc."`
}
