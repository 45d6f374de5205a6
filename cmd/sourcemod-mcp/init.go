package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type initCommand struct {
	GameDir      string   `arg:"" name:"gamedir" help:"The game's folder, which holds addons and cfg, such as tf2/tf, or one up to two levels above it. For a rented server, a URL such as sftp://user@host:2022/tf (or ftps://, ftp://), with the password in SM_REMOTE_PASSWORD."`
	Config       string   `arg:"" optional:"" help:"${config_help}"`
	Force        bool     `help:"Replace an existing config, keeping it as CONFIG.bak."`
	ServerCfg    string   `placeholder:"FILE" help:"The cfg file that this server runs, if several set different RCON passwords."`
	SourceModDir string   `name:"sourcemod-dir" placeholder:"DIR" help:"SourceMod's folder, as in the game's +sm_basepath, if it is not found."`
	RCONHost     string   `name:"rcon-host" placeholder:"HOST" help:"The game's address. Default: the one of this machine's on which its port is open."`
	RCONPort     uint16   `name:"rcon-port" placeholder:"PORT" help:"The game's port, if no file gives it and it is not 27015."`
	SocketPort   uint16   `placeholder:"PORT" help:"The port that the plugin dials, if 27100 is taken."`
	HostKey      string   `placeholder:"FINGERPRINT" help:"Accept the host's SSH key or TLS certificate that has this SHA256: fingerprint."`
	KeyFile      string   `placeholder:"FILE" help:"The private key to sign in to SFTP with. With no key and no password, the SSH agent is asked."`
	Tunnel       bool     `help:"Carry RCON inside the SSH connection."`
	Spcomp       string   `placeholder:"PATH" help:"The SourcePawn compiler on this machine. A game at a URL needs it."`
	Workspace    []string `type:"existingdir" sep:"none" placeholder:"DIR" help:"A folder, such as a plugin's checkout, that the tools may work in. May be repeated, and is added to a config that is kept too."`
	Client       string   `enum:"any,claude-code,claude-desktop,vscode,cursor,codex" default:"any" help:"The MCP client to print an entry for: ${enum}."`
}

func (c *initCommand) Run(ctx context.Context, term *terminal) error {
	report, err := procedures.Init(ctx, procedures.InitOptions{
		GameDir:      c.GameDir,
		HostKey:      c.HostKey,
		KeyFile:      c.KeyFile,
		Tunnel:       c.Tunnel,
		Spcomp:       c.Spcomp,
		ConfigFile:   c.Config,
		Overwrite:    c.Force,
		ServerCfg:    c.ServerCfg,
		SourceModDir: c.SourceModDir,
		RCONHost:     c.RCONHost,
		RCONPort:     int(c.RCONPort),
		SocketPort:   int(c.SocketPort),
	})
	for _, fact := range report.Found {
		fmt.Fprintln(term.out, fact)
	}
	switch {
	case report.KeptConfig:
		fmt.Fprintf(term.out, "Kept %s, which already exists; --force replaces it.\n", report.ConfigFile)
	case report.ConfigFile != "":
		fmt.Fprintf(term.out, "Wrote %s\n", report.ConfigFile)
	}
	if report.Backup != "" {
		fmt.Fprintf(term.out, "The old config is now %s\n", report.Backup)
	}
	if report.ConfigFile != "" {
		err = errors.Join(err, c.addWorkspaces(ctx, term, report.ConfigFile))
	}
	if len(report.Replaced) > 0 {
		fmt.Fprintf(term.out, "Replaced %d of the game's files; history_list shows the change, and history_undo takes it back.\n", len(report.Replaced))
	}
	for _, advice := range report.Advice {
		fmt.Fprintf(term.out, "Warning: %s\n", advice)
	}
	if err != nil {
		return err
	}

	fmt.Fprintf(term.out, "Installed %s\n\n", report.Plugin)
	fmt.Fprintln(term.out, "The game loads it at the next map change, or with `sm plugins load mcp_bridge` (`reload` if it is running).")
	fmt.Fprintf(term.out, "Then `%s` checks the link.\n\n", shellLine([]string{program, "doctor", report.ConfigFile}))
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	return stdioEntry{Command: binary, Args: []string{report.ConfigFile}}.printFor(term.out, c.Client)
}

func (c *initCommand) addWorkspaces(ctx context.Context, term *terminal, config string) error {
	added, err := procedures.AddWorkspaces(ctx, config, c.Workspace...)
	for _, folder := range added {
		fmt.Fprintf(term.out, "Added the workspace %s\n", folder)
	}
	return err
}
