package plugin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// judge decides by what `sm plugins info` said before and after. The op's own
// output only supplies the reason: a plugin can print anything there, and
// SourceMod itself prints "reloaded successfully" after a reload that failed.
func judge(op string, name Name, infoBefore string, output Output, infoAfter string) PluginChange {
	file := string(name)
	before, after := parsePluginInfo(infoBefore), parsePluginInfo(infoAfter)
	change := PluginChange{
		File: file, Loaded: after.File != "", Running: after.Status == "running",
		Output: output.Text, Truncated: output.Truncated, Missing: output.Missing, Via: output.Via,
	}
	switch {
	case !change.Loaded && !strings.Contains(infoAfter, "[SM] "):
		change.Reason = noSourceMod(infoAfter)
	case op == opLoad && before.Status == "running":
		change.Reason = file + " is already loaded; reload it to run a new build"
	case op != opLoad && before.File == "":
		change.Reason = file + " is not loaded"
	case op == opUnload && change.Loaded:
		change.Reason = file + " is still loaded"
	case op != opUnload && !change.Running && loadFailure(file, output.Text) == lockWords:
		change.Reason = lockReason
	case op != opUnload && !change.Running:
		change.Reason = cmp.Or(after.Reason, loadFailure(file, output.Text), file+" is not running after the "+op)
	default:
		change.OK = true
	}
	return change
}

var failedToLoad = regexp.MustCompile(`\[SM\] Plugin (.+?) failed to (?:re)?load: (.*?)\.?\r?(?:\n|$)`)

// loadFailure takes the last such line, since SourceMod's comes after the plugin's.
func loadFailure(file, printed string) string {
	for _, match := range slices.Backward(failedToLoad.FindAllStringSubmatch(printed, -1)) {
		if withSlashes(match[1]) == file {
			return match[2]
		}
	}
	return ""
}
