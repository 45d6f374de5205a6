package plugin

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

// A Problem is something wrong with the link, and how to mend it.
type Problem struct {
	// Code is one of no_carrier, port_busy, not_loopback, wrong_token, no_greeting,
	// protocol, no_frames, no_plugin, no_socket, older_plugin, rcon_password,
	// rcon_refused, rcon_silent and rcon_hung_up. The bridge_status tool adds hitches.
	Code    string `json:"code"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// problemError is a Problem that kept a request from being sent.
type problemError struct{ Problem }

func (e problemError) Error() string { return e.Message + ". " + e.Remedy }
func (e problemError) Unwrap() error { return ErrUnreachable }

func (p Problem) asError() error { return problemError{p} }

// lacksPlugin reports whether err means that RCON answered, and the bridge plugin did not.
func lacksPlugin(err error) bool {
	problem, ok := errors.AsType[problemError](err)
	return ok && problem.Code == codeNoPlugin
}

const (
	codeNoPlugin   = "no_plugin"
	codeNoGreeting = "no_greeting"

	enableRCON    = `add the line rcon_password "A-LONG-SECRET" to server.cfg, and put the same secret in the config as rcon.password`
	installPlugin = "Run `sourcemod-mcp init GAMEDIR` to install this version's plugin and its tokens, then `sm plugins reload mcp_bridge` on the server."
	liftBan       = "If `listip` on the server's console shows this address as banned for wrong passwords, `removeip ADDRESS` there lifts the ban."
	stayAwake     = "To keep an empty TF2 server running frames, add the line tf_allow_server_hibernation 0 to server.cfg."
)

func problemNoCarrier(listen string) Problem {
	return Problem{"no_carrier",
		fmt.Sprintf("There is no RCON password, and no bridge plugin has connected to the socket (%s), which takes a socket extension in the game", cmp.Or(listen, "off")),
		"Check that the game is running. Then " + enableRCON + "."}
}

func problemPortBusy(listen string, err error) Problem {
	return Problem{"port_busy",
		fmt.Sprintf("Cannot listen for the plugin on %s (%v)", listen, err),
		"Stop the program that holds the port, or change socket.port in the config and mcp_bridge_port in the game."}
}

func problemNotLoopback(from string) Problem {
	return Problem{"not_loopback",
		fmt.Sprintf("A connection from %s was refused, because without link tokens only loopback is served", from), installPlugin}
}

func problemWrongToken(from string) Problem {
	return Problem{"wrong_token",
		fmt.Sprintf("A plugin at %s was refused, because its token is not the config's socket.pluginToken", from),
		"Make addons/sourcemod/data/mcp_bridge.tokens and the config hold the same tokens; `sourcemod-mcp init GAMEDIR` writes both."}
}

func problemNoGreeting(from string) Problem {
	return Problem{codeNoGreeting,
		fmt.Sprintf("A client at %s sent no greeting: the game has stopped running frames, or has the older plugin, which is served only when the config holds no tokens", from),
		stayAwake + " " + installPlugin}
}

func problemProtocol(theirs int) Problem {
	remedy := installPlugin
	if theirs > frame.Protocol {
		remedy = "Upgrade sourcemod-mcp to the version that installed the plugin."
	}
	return Problem{"protocol",
		fmt.Sprintf("The plugin speaks protocol %d, and this sourcemod-mcp speaks protocol %d", theirs, frame.Protocol), remedy}
}

func problemOlderPlugin() Problem {
	return Problem{"older_plugin",
		"The server runs the older bridge plugin, which cuts output at 4,095 bytes, knows fewer actions and loses events while it is not connected", installPlugin}
}

func problemStalled() Problem {
	return Problem{"no_frames",
		"The plugin is connected but does not answer, so the game runs no frames: it is hibernating, changing map or frozen",
		"RCON needs no frames: " + enableRCON + ". " + stayAwake}
}

func problemNoFrames(hibernating bool) Problem {
	cause := "The game runs no frames"
	if hibernating {
		cause = "The game is hibernating and runs no frames"
	}
	return Problem{"no_frames", cause + ", so calls go over RCON, and plugins' timers do not fire", stayAwake}
}

func problemNoPlugin() Problem {
	return Problem{codeNoPlugin,
		"RCON works, but the bridge plugin does not answer there: it is not loaded, or is the older plugin",
		"Run `sourcemod-mcp init GAMEDIR` to install it, then `sm plugins load mcp_bridge` on the server."}
}

func problemNoSocket(listen, lastError string) Problem {
	return Problem{"no_socket",
		fmt.Sprintf("The game has a socket extension, but the plugin has not connected (%s), so calls go over RCON", cmp.Or(lastError, "no reason given")),
		fmt.Sprintf("Check that mcp_bridge_host and mcp_bridge_port lead to %s.", listen)}
}

// problemRCON explains a call that the RCON client did not send.
func problemRCON(address string, err error) Problem {
	switch {
	case errors.Is(err, rcon.ErrPassword):
		return Problem{"rcon_password",
			fmt.Sprintf("The server at %s refused the RCON password, which is not tried again unasked because the server would ban this address", address),
			"Make rcon.password (or SM_RCON_PASSWORD) match the server's rcon_password, and restart sourcemod-mcp. " +
				"If it was the server that you changed, run `sourcemod-mcp doctor --retry-password`, or call bridge_status with retryPassword: true. " + liftBan}
	case errors.Is(err, rcon.ErrDial):
		return Problem{"rcon_refused",
			fmt.Sprintf("Nothing accepts RCON at %s (%v)", address, err),
			"Check that the game is running, that rcon.host and rcon.port are right, and that no firewall blocks TCP. " +
				"Without +ip, a server on Debian or Ubuntu listens on 127.0.1.1, so try that as rcon.host. A server in Docker often needs +ip 0.0.0.0."}
	case errors.Is(err, rcon.ErrHungUp):
		return Problem{"rcon_hung_up",
			fmt.Sprintf("The server at %s hung up before it answered the RCON sign-in", address),
			"Check that this is the game's port. " + liftBan}
	default:
		return Problem{"rcon_silent",
			fmt.Sprintf("The server at %s did not answer RCON in time", address),
			"Check that the game is not frozen or changing map, and that rcon.port is the game's port."}
	}
}
