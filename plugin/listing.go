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
		if heading == nil || number(heading[1]) > maxListed {
			return "", nil, unreachablef("%s", noSourceMod(outputs[0].Text))
		}
		if count := number(heading[1]); count >= len(lines) {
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

// fields reads SourceMod's indented "Name: value" lines. The first of a name wins.
func fields(printed string) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(printed) {
		name, value, ok := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		if _, seen := found[strings.TrimSpace(name)]; ok && !seen && strings.HasPrefix(name, " ") {
			found[strings.TrimSpace(name)] = value
		}
	}
	return found
}

// rows indexes a list's lines by the number in the pattern's first group.
func rows(pattern *regexp.Regexp, list string) map[int][]string {
	byNumber := map[int][]string{}
	for _, row := range pattern.FindAllStringSubmatch(list, -1) {
		if n := number(row[1]); byNumber[n] == nil {
			byNumber[n] = row
		}
	}
	return byNumber
}

// parsePluginInfo reads `sm plugins info`. File is empty if it is not loaded.
func parsePluginInfo(printed string) PluginInfo {
	f := fields(printed)
	info := PluginInfo{File: strings.ReplaceAll(f["Filename"], `\`, "/"), Name: f["Title"], Version: f["Version"], Author: f["Author"], Status: "failed"}
	reason, failed := f["Error"]
	if info.Reason = cmp.Or(reason, f["Load error"]); f["Status"] == "running" && !failed {
		info.Status = "running"
	}
	return info
}

var pluginRow = regexp.MustCompile(`(?m)^  (\d+) (<[A-Za-z ]+>|Disabled:)? ?(.*)`)

var pluginStatuses = map[string]string{"<Paused>": "paused", "<Error>": "error", "Disabled:": "disabled"}

func parsePlugins(list string, details []string) []PluginInfo {
	listed := rows(pluginRow, list)
	plugins := []PluginInfo{}
	for i, printed := range details {
		info := parsePluginInfo(printed)
		if info.File == "" {
			continue
		}
		if row := listed[i+1]; row != nil {
			info.Status = cmp.Or(pluginStatuses[row[2]], info.Status)
			info.Name = withoutDescription(info.Name, func(name string) bool { return strings.HasPrefix(row[3], `"`+name+`"`) })
		}
		plugins = append(plugins, info)
	}
	return plugins
}

// withoutDescription cuts "Name (description)", where either part may hold
// brackets of its own, at the place that the list confirms.
func withoutDescription(title string, isName func(string) bool) string {
	for i := range len(title) {
		if strings.HasPrefix(title[i:], " (") && isName(title[:i]) {
			return title[:i]
		}
	}
	return title
}

var extensionRow = regexp.MustCompile(`(?m)^\[(\d+)\] (.*)`)

func parseExtensions(list string, details []string) []ExtensionInfo {
	listed := rows(extensionRow, list)
	extensions := []ExtensionInfo{}
	for i, printed := range details {
		f, row := fields(printed), ""
		if f["File"] == "" {
			continue
		}
		if listed[i+1] != nil {
			row = listed[i+1][2]
		}
		info := ExtensionInfo{File: f["File"], Status: "failed"}
		if version, running := strings.CutPrefix(f["Loaded"], "Yes (version "); running {
			info.Status, info.Version = "running", strings.TrimSuffix(version, ")")
			info.Name = withoutDescription(f["Name"], func(name string) bool { return strings.HasPrefix(row, name+" ("+version+":") })
		} else {
			info.Reason = strings.TrimSuffix(strings.TrimPrefix(cmp.Or(f["Running"], f["Loaded"]), "No ("), ")")
		}
		if strings.HasPrefix(row, "<OPTIONAL>") {
			info.Status = "optional"
		}
		extensions = append(extensions, info)
	}
	return extensions
}
