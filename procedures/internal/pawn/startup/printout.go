// Package startup reports what a plugin printed and threw as it started.
package startup

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	// MaxBytes bounds the printed text in one result.
	MaxBytes = 48 << 10
	// MaxErrors bounds the errors in one result.
	MaxErrors = 10
)

// A Printout is what a plugin printed and threw as it started.
type Printout struct {
	Output     string           `json:"output" jsonschema_description:"What the console showed while the plugin started."`
	Exceptions []errorlog.Entry `json:"exceptions,omitempty"`
	Truncated  bool             `json:"truncated,omitempty" jsonschema_description:"There was more output, or more exceptions, than is shown."`
	Note       string           `json:"note,omitempty" jsonschema_description:"What is missing, and why."`
}

// notice is SourceMod's own word on a load, which the result already gives.
var notice = regexp.MustCompile(`(?m)^\[SM\] (?:Loaded plugin .* successfully|` +
	`Plugin .* (?:(?:un|re)loaded successfully|will be unloaded on the next frame|failed to (?:re)?load: .*))\.\r?\n?`)

// PrintoutOf parts the console text of a load into output and exceptions.
func PrintoutOf(change plugin.PluginChange) Printout {
	exceptions, text := errorlog.ParseConsole(change.Output)
	text = notice.ReplaceAllString(text, "")
	p := Printout{Note: change.Missing}
	if len(text) > MaxBytes {
		p.addNote(fmt.Sprintf("Only the first %d KB of the output are shown.", MaxBytes>>10))
	}
	p.Output, p.Truncated = BoundOutput(text, change.Truncated)
	p.setExceptions(exceptions)
	return p
}

// PrintoutWithLog is [PrintoutOf] with what the plugin logged as it started. The
// console lacks an exception under sv_logecho 0, or when its capture ended early.
func PrintoutWithLog(change plugin.PluginChange, logged []errorlog.Group) Printout {
	p := PrintoutOf(change)
	var exceptions []errorlog.Entry
	var unseen int
	for _, group := range logged {
		if firstLine, _, _ := strings.Cut(group.Message, "\n"); len(group.Stack) > 0 {
			exceptions = append(exceptions, group.Entry)
		} else if !strings.Contains(change.Output, firstLine) {
			unseen++
		}
	}
	if len(exceptions) > 0 && (change.Truncated || len(p.Exceptions) == 0) {
		p.setExceptions(exceptions)
	}
	if unseen > 0 {
		p.addNote("It logged errors that the console did not show; get_errors has them.")
	}
	if len(p.Exceptions) == 0 && strings.Contains(change.Reason, "see error logs") {
		p.addNote("Its exception is missing: the console did not show it, as under sv_logecho 0, and it was not found in SourceMod's error log.")
	}
	return p
}

func (p *Printout) setExceptions(exceptions []errorlog.Entry) {
	p.Exceptions, p.Truncated = exceptions[:min(len(exceptions), MaxErrors)], p.Truncated || len(exceptions) > MaxErrors
	for i, exception := range p.Exceptions {
		p.Exceptions[i].Stack = ownFrames(exception.Stack)
	}
}

func (p *Printout) addNote(sentence string) { p.Note = strings.TrimSpace(p.Note + " " + sentence) }

// An Error is a logged error with the code around it.
type Error struct {
	errorlog.Group
	Source *errorlog.Source `json:"source,omitempty"`
}

// NewestErrors returns the newest of groups, and whether there are more.
func NewestErrors(ctx context.Context, files *workspace.Workspace, groups []errorlog.Group, limit int) (shown []Error, more bool) {
	groups, more = groups[max(0, len(groups)-limit):], len(groups) > limit
	sources := errorlog.NewSources(ctx, files)
	for _, group := range groups {
		group.Stack = ownFrames(group.Stack)
		shown = append(shown, Error{group, sources.Around(ctx, group.Entry)})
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

// BoundOutput cuts text to [MaxBytes].
func BoundOutput(text string, alreadyCut bool) (kept string, cut bool) {
	return textfile.Cut(text, MaxBytes, ""), alreadyCut || len(text) > MaxBytes
}

// Failure says why a plugin did not start. For an exception SourceMod only points to its logs.
func (p Printout) Failure(change plugin.PluginChange) string {
	if change.OK || len(p.Exceptions) == 0 {
		return change.Reason
	}
	return change.Reason + ": " + p.Exceptions[len(p.Exceptions)-1].Message
}
