package plugin

import (
	"cmp"
	"context"
	"regexp"
	"slices"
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
	return listing(ctx, l, "sm plugins", parsePlugins, "mcp_bridge_plugins")
}

// Extensions lists the extensions, failed ones too. It needs no bridge plugin.
func (l *Link) Extensions(ctx context.Context) ([]ExtensionInfo, error) {
	return listing(ctx, l, "sm exts", parseExtensions)
}

var listHeading = regexp.MustCompile(`(?m)^\[SM\] (?:(?:Listing|Displaying) (\d+) |No (?:plugins|extensions) )`)

// listing parses a menu's list with the details of each entry, since only the
// details name the file and only the list has the whole status. The bridge plugin's
// command, where there is one, gives most of the details at once. A further look asks
// for the rest, and is repeated while entries come or go in between.
func listing[T any](ctx context.Context, l *Link, menu string, parse func(list string, details []string) []T, bridgeCommand ...string) ([]T, error) {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	var (
		details []string
		missing []int // the numbers of the entries that the bridge plugin did not describe
		entries []T
	)
	for range maxListingLooks {
		lines := append([]string{menu + " list"}, bridgeCommand...)
		for _, n := range missing {
			lines = append(lines, menu+" info "+strconv.Itoa(n))
		}
		outputs, err := l.look(ctx, lines...)
		if err != nil {
			return nil, err
		}
		list := outputs[0].Text
		count, err := listedCount(menu, list)
		if err != nil {
			return nil, err
		}
		if details = make([]string, count); len(bridgeCommand) > 0 {
			details = describedByBridge(list, outputs[1].Text, count)
		}
		asked, answers := missing, outputs[len(outputs)-len(missing):]
		missing = nil
		for i := range details {
			if details[i] == "" {
				missing = append(missing, i+1)
				if at, ok := slices.BinarySearch(asked, i+1); ok {
					details[i] = answers[at].Text
				}
			}
		}
		if entries = parse(list, details); len(entries) == count {
			return entries, nil
		}
	}
	return nil, unreachablef("`%s list` has %d entries, but `%[1]s info` describes %[3]d; try again, or read the list with rcon_exec", menu, len(details), len(entries))
}

func listedCount(menu, list string) (int, error) {
	heading := listHeading.FindStringSubmatch(list)
	if heading == nil {
		return 0, unreachablef("%s", noSourceMod(list))
	}
	count := number(heading[1])
	if count > maxListed {
		return 0, invalidf("`%s list` has %d entries, and the limit is %d", menu, count, maxListed)
	}
	return count, nil
}

func noSourceMod(printed string) string {
	return "SourceMod did not answer; check with `meta list` that it is installed. The server said: " + cmp.Or(strings.TrimSpace(printed), "nothing")
}
