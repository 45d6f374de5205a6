package cvar

import (
	"context"
	"regexp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
)

// listedCvar matches a row of cvarlist. A command has cmd in place of a value.
var listedCvar = regexp.MustCompile(`(?m)^([\w.+-]+) +: (\S*)`)

// prefixBytes is how much of a name is first taken to be spelt right, as in mp_.
const prefixBytes = 3

// nearest returns the running game's cvar that name, one word, was most likely meant to be.
func nearest(ctx context.Context, link *plugin.Link, name string) (near string, ok bool) {
	// The whole list runs to hundreds of kilobytes, so it is asked for last.
	for _, command := range []string{"cvarlist " + name[:min(len(name), prefixBytes)], "cvarlist"} {
		listed, err := link.Console(ctx, command)
		if err != nil {
			break
		}
		var names []string
		for _, row := range listedCvar.FindAllStringSubmatch(listed.Text, -1) {
			if row[2] != "cmd" {
				names = append(names, row[1])
			}
		}
		if near, ok = spelling.Nearest(name, names); ok {
			break
		}
	}
	return near, ok
}

// Suggestion ends a message about an unknown cvar with the nearest name. It is empty if none is near.
func Suggestion(ctx context.Context, link *plugin.Link, name string) string {
	if near, ok := nearest(ctx, link, name); ok {
		return "; did you mean " + near + "?"
	}
	return ""
}
