// Package cvar reads console variables from a running game server.
package cvar

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Info is what the server knows of a cvar.
type Info struct {
	Name        string   `json:"name"`
	Value       string   `json:"value"`
	Default     string   `json:"default"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	Flags       []string `json:"flags"`
	Description string   `json:"description,omitempty"`
	Plugin      string   `json:"plugin,omitempty" jsonschema_description:"The plugin that made the cvar; known only through the bridge."`
}

// Read asks the bridge plugin about name, which must be one word. Without the
// plugin it asks the console, which knows no owner and no hidden cvar.
func Read(ctx context.Context, link *plugin.Link, name string) (Info, error) {
	reply, err := link.Send(ctx, plugin.ActionCvarInfo, map[string]string{"name": name})
	if err == nil && reply.OK {
		var info Info
		err := json.Unmarshal(reply.Data, &info)
		return info, err
	}
	if err != nil && !errors.Is(err, plugin.ErrUnreachable) {
		return Info{}, err
	}
	// The bare name would print the same, but would run it if it were a command.
	out, err := link.Console(ctx, "help "+name)
	if err != nil {
		return Info{}, err
	}
	info, ok := parseHelp(name, out.Text)
	if !ok {
		return Info{}, router.Errorf(router.NotFound, "the server has no cvar named %s: it is misspelled, or a command, or its plugin is not loaded", name)
	}
	return info, nil
}

var helpLine = regexp.MustCompile(`^"([^"]+)" = "(.*?)"( \( def\. "(.*)" \))?(?: min\. (\S+))?(?: max\. (\S+))?\s*$`)

// parseHelp reads the engine's description of a cvar: a line with its value,
// then indented lines of flags and of help. Log lines may come in between.
func parseHelp(name, text string) (info Info, found bool) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if m := helpLine.FindStringSubmatch(line); m != nil && !found && strings.EqualFold(m[1], name) {
			info, found = Info{Name: m[1], Value: m[2], Default: m[4], Min: number(m[5]), Max: number(m[6])}, true
			if m[3] == "" { // the default is printed only where it differs
				info.Default = info.Value
			}
		} else if help, ok := strings.CutPrefix(line, " - "); ok && found {
			info.Description = help
			break
		} else if strings.HasPrefix(line, " ") && found {
			info.Flags = append(info.Flags, strings.Fields(line)...)
		}
	}
	return info, found
}

// number returns nil unless text is a finite number.
func number(text string) *float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
		return nil
	}
	return &n
}

// Holds reports whether the cvar has the value, as text or as a number.
func (i Info) Holds(value string) bool {
	held, heldErr := strconv.ParseInt(i.Value, 10, 64)
	asked, askedErr := strconv.ParseInt(value, 10, 64)
	if heldErr == nil && askedErr == nil { // 32 bits would not tell two long numbers apart
		return held == asked
	}
	return i.Value == value || equal(number(i.Value), number(value))
}

// Clamps reports whether the cvar sits at a bound that value lies beyond.
func (i Info) Clamps(value string) bool {
	asked, held := number(value), number(i.Value)
	return asked != nil && (equal(held, i.Min) && *asked < *i.Min || equal(held, i.Max) && *asked > *i.Max)
}

// equal compares as the engine stores numbers, in 32 bits.
func equal(a, b *float64) bool { return a != nil && b != nil && float32(*a) == float32(*b) }
