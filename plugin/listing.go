package plugin

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
)

// maxListed bounds the count that a listing's first line may claim.
const maxListed = 4096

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
	list, details, err := l.listing(ctx, "sm plugins")
	if err != nil {
		return nil, err
	}
	return parsePlugins(list, details), nil
}

// Extensions lists the extensions, failed ones too. It needs no bridge plugin.
func (l *Link) Extensions(ctx context.Context) ([]ExtensionInfo, error) {
	list, details, err := l.listing(ctx, "sm exts")
	if err != nil {
		return nil, err
	}
	return parseExtensions(list, details), nil
}

var listHeading = regexp.MustCompile(`(?m)^\[SM\] (?:(?:Listing|Displaying) (\d+) |No (?:plugins|extensions) )`)

// listing returns a menu's list and the details of each entry, since only the
// details name the file and only the list has the whole status.
func (l *Link) listing(ctx context.Context, menu string) (list string, details []string, err error) {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	lines := []string{menu + " list"}
	for {
		outputs, err := l.console(ctx, lines...)
		if err != nil {
			return "", nil, err
		}
		heading := listHeading.FindStringSubmatch(outputs[0].Text)
		if heading == nil {
			return "", nil, unreachablef("%s", noSourceMod(outputs[0].Text))
		}
		count := number(heading[1])
		if count > maxListed {
			return "", nil, invalidf("`%s list` has %d entries, and the limit is %d", menu, count, maxListed)
		}
		if count >= len(lines) {
			for len(lines) <= count {
				lines = append(lines, menu+" info "+strconv.Itoa(len(lines)))
			}
			continue
		}
		for _, output := range outputs[1:] {
			details = append(details, output.Text)
		}
		return outputs[0].Text, details, nil
	}
}

func noSourceMod(printed string) string {
	return "SourceMod did not answer; check with `meta list` that it is installed. The server said: " + cmp.Or(strings.TrimSpace(printed), "nothing")
}
