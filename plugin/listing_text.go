package plugin

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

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
	info := PluginInfo{File: withSlashes(f["Filename"]), Name: f["Title"], Version: f["Version"], Author: f["Author"], Status: "failed"}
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

// describedByBridge returns the details of each of count plugins from what mcp_bridge_plugins
// printed. They are empty for a plugin that it left out, or on which the list does not agree.
func describedByBridge(list, printed string, count int) []string {
	listed, details := rows(pluginRow, list), make([]string, count)
	for _, part := range strings.Split(printed, "[MCP] Plugin ")[1:] {
		heading, text, _ := strings.Cut(part, "\n")
		n, info := number(strings.TrimSpace(heading)), parsePluginInfo(text)
		row := listed[n]
		if row != nil && n >= 1 && n <= count && row[2] == "" && info.Status == "running" && strings.HasPrefix(row[3], `"`+cmp.Or(info.Name, info.File)+`"`) {
			details[n-1] = text
		}
	}
	return details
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

// number reads digits that a pattern matched, and gives 0 where it matched none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
