package plugin

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
)

const (
	// maxListed bounds the count that a listing's first line may claim.
	maxListed       = 4096
	maxListingLooks = 8
)

// PluginInfo describes a plugin that SourceMod has loaded, or tried to.
type PluginInfo struct { //nolint:revive // it is the sibling of ExtensionInfo
	File    string `json:"file"` // under plugins/, with forward slashes
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
	Author  string `json:"author,omitempty"`
	Status  string `json:"status"`           // running, paused, error, failed, or disabled by itself
	Reason  string `json:"reason,omitempty"` // why it does not run
}

// ExtensionInfo describes an extension that SourceMod has loaded, or tried to.
type ExtensionInfo struct {
	File    string `json:"file"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
	Status  string `json:"status"`           // running, failed, or optional for one that is absent and not required
	Reason  string `json:"reason,omitempty"` // why it does not run
}

// Plugins lists the plugins, failed ones too. It needs no bridge plugin.
func (l *Link) Plugins(ctx context.Context) ([]PluginInfo, error) {
	return listing(ctx, l, "sm plugins", parsePlugins)
}

// Extensions lists the extensions, failed ones too. It needs no bridge plugin.
func (l *Link) Extensions(ctx context.Context) ([]ExtensionInfo, error) {
	return listing(ctx, l, "sm exts", parseExtensions)
}

var listHeading = regexp.MustCompile(`(?m)^\[SM\] (?:(?:Listing|Displaying) (\d+) |No (?:plugins|extensions) )`)

// listing parses a menu's list with the details of each entry, since only the
// details name the file and only the list has the whole status. The first look
// gives the count. It looks again while the details do not match the count, as
// when a plugin comes or goes in between.
func listing[T any](ctx context.Context, l *Link, menu string, parse func(list string, details []string) []T) ([]T, error) {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	var entries []T
	count := 0
	for range maxListingLooks {
		lines := []string{menu + " list"}
		for i := range count {
			lines = append(lines, menu+" info "+strconv.Itoa(i+1))
		}
		outputs, err := l.look(ctx, lines...)
		if err != nil {
			return nil, err
		}
		heading := listHeading.FindStringSubmatch(outputs[0].Text)
		if heading == nil {
			return nil, unreachablef("%s", noSourceMod(outputs[0].Text))
		}
		if count = number(heading[1]); count > maxListed {
			return nil, invalidf("`%s list` has %d entries, and the limit is %d", menu, count, maxListed)
		}
		var details []string
		for _, output := range outputs[1:] {
			details = append(details, output.Text)
		}
		if entries = parse(outputs[0].Text, details); len(entries) == count {
			return entries, nil
		}
	}
	return nil, unreachablef("`%s list` has %d entries, but `%[1]s info` describes %[3]d; try again, or read the list with rcon_exec", menu, count, len(entries))
}

func noSourceMod(printed string) string {
	return "SourceMod did not answer; check with `meta list` that it is installed. The server said: " + cmp.Or(strings.TrimSpace(printed), "nothing")
}
