package main

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
)

// entryName is what MCP clients call us.
const entryName = "sourcemod"

// A stdioEntry tells an MCP client how to start us.
type stdioEntry struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// printFor writes the entry in the form that a client takes, after a line that says where it goes.
func (e stdioEntry) printFor(out io.Writer, client string) error {
	switch client {
	case "claude-code":
		_, err := fmt.Fprintf(out, "Run this to add it to Claude Code:\n\nclaude mcp add --transport stdio --scope user %s -- %s\n",
			entryName, shellLine(append([]string{e.Command}, e.Args...)))
		return err
	case "claude-desktop":
		fmt.Fprint(out, "Add this to claude_desktop_config.json (Settings > Developer > Edit Config), and restart Claude Desktop:\n\n")
	case "vscode":
		fmt.Fprint(out, "Add this to .vscode/mcp.json, or to the file that VS Code's command \"MCP: Open User Configuration\" opens:\n\n")
		e.Type = "stdio"
		return printJSON(out, map[string]any{"servers": map[string]any{entryName: e}})
	case "cursor":
		fmt.Fprint(out, "Add this to ~/.cursor/mcp.json, or to .cursor/mcp.json in a project:\n\n")
		e.Type = "stdio"
	case "codex":
		_, err := fmt.Fprintf(out, "Add this to ~/.codex/config.toml:\n\n[mcp_servers.%s]\ncommand = %s\nargs = %s\n",
			entryName, tomlValue(e.Command), tomlValue(e.Args))
		return err
	default:
		fmt.Fprint(out, "Paste this into your MCP client's settings:\n\n")
	}
	return printClientEntry(out, e)
}

// printClientEntry writes the part of most MCP clients' settings that adds us as a server.
func printClientEntry(out io.Writer, entry any) error {
	return printJSON(out, map[string]any{"mcpServers": map[string]any{entryName: entry}})
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// tomlValue writes text or a list of it. TOML reads those as JSON writes them.
func tomlValue[T string | []string](value T) []byte {
	written, _ := json.Marshal(value) // text always encodes
	return written
}

var plainWord = regexp.MustCompile(`^[\w/.:@+-]+$`)

// shellLine quotes words for this system's shell.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case plainWord.MatchString(word):
			quoted[i] = word
		case runtime.GOOS == "windows": // no path there holds a double quote
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
