package procedures

import (
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
)

const (
	maxPrintedBytes = 48 << 10
	maxPluginErrors = 10
)

// A printout is what a plugin printed and threw as it started.
type printout struct {
	Output     string           `json:"output" jsonschema_description:"What the console showed while the plugin started."`
	Exceptions []errorlog.Entry `json:"exceptions,omitempty"`
	Truncated  bool             `json:"truncated,omitempty" jsonschema_description:"There was more output, or more exceptions, than is shown."`
}

// notice is SourceMod's own word on a load, which the result already gives.
var notice = regexp.MustCompile(`(?m)^\[SM\] (?:Loaded plugin .* successfully|` +
	`Plugin .* (?:(?:un|re)loaded successfully|will be unloaded on the next frame|failed to (?:re)?load: .*))\.\r?\n?`)

func printoutOf(change plugin.PluginChange) printout {
	exceptions, text := errorlog.ParseConsole(change.Output)
	p := printout{Exceptions: exceptions[:min(len(exceptions), maxPluginErrors)]}
	for i, exception := range p.Exceptions {
		p.Exceptions[i].Stack = ownFrames(exception.Stack)
	}
	p.Output, p.Truncated = boundOutput(notice.ReplaceAllString(text, ""), change.Truncated || len(exceptions) > maxPluginErrors)
	return p
}

// A pluginError is a logged error with the code around it.
type pluginError struct {
	errorlog.Group
	Source *errorlog.Source `json:"source,omitempty"`
}

// pluginErrors returns the newest of groups, and whether there are more.
func (s *gameServer) pluginErrors(groups []errorlog.Group, limit int) (shown []pluginError, more bool) {
	groups, more = newest(groups, limit)
	sources := errorlog.NewSources(s.files)
	for _, group := range groups {
		group.Stack = ownFrames(group.Stack)
		shown = append(shown, pluginError{group, sources.Around(group.Entry)})
	}
	return shown, more
}

// ownFrames drops the frames of the bridge plugin, which ran the load.
func ownFrames(stack []string) []string {
	for i := 1; i < len(stack); i++ {
		if strings.HasSuffix(stack[i-1], "] ServerCommandEx") && strings.Contains(stack[i], "mcp_bridge") {
			return stack[:i-1]
		}
	}
	return stack
}

func boundOutput(text string, alreadyCut bool) (kept string, cut bool) {
	if len(text) <= maxPrintedBytes {
		return text, alreadyCut
	}
	return strings.ToValidUTF8(text[:maxPrintedBytes], ""), true
}

// failure says why a plugin did not start. For an exception SourceMod only points to its logs.
func (p printout) failure(change plugin.PluginChange) string {
	if change.OK || len(p.Exceptions) == 0 {
		return change.Reason
	}
	return change.Reason + ": " + p.Exceptions[len(p.Exceptions)-1].Message
}
