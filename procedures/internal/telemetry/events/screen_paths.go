package events

import (
	"path"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// elsewhere stands for the folders of a file that is not in a game's folder.
const elsewhere = "…/"

const (
	// pathStart is /, C:\ or \\, and then a folder.
	pathStart = `(?:/|[A-Za-z]:[/\\]|\\\\)`
	// Only in quotes, or on the way to addons, can a space be told from the end of a path.
	quotedPath = `"` + pathStart + `[^"\n/\\]+[/\\][^"\n]*"`
	addonsPath = pathStart + `(?:[^\s"/\\:,][^"\n/\\:,]*[/\\])+addons[/\\][^\s"]*`
	barePath   = pathStart + `[^\s"/\\]+[/\\][^\s"]*`
)

var (
	pathInText   = regexp.MustCompile(`(^|[\s'(=\[])(` + quotedPath + `|` + addonsPath + `|` + barePath + `)`)
	pathInFrame  = regexp.MustCompile(`^(\[\d+\] Line \d+, )?(.*?)(::.*)?$`)
	addonsFolder = regexp.MustCompile(`(?i)/addons/`)
)

// shortenPath makes an absolute path one from the game's folder. The game may
// know its folder by another path than we do, as in a container, so any addons
// folder is taken for the game's. Of any other file only the name is left.
func (s Screen) shortenPath(file string) string {
	slashed := strings.ReplaceAll(file, `\`, "/")
	if !gamefs.IsAbs(slashed) {
		return file
	}
	if rel, ok := gamefs.Below(s.GameRoot, path.Clean(slashed)); ok && s.GameRoot != "" {
		return rel
	}
	if at := addonsFolder.FindStringIndex(slashed); at != nil {
		return slashed[at[0]+1:]
	}
	return elsewhere + path.Base(slashed)
}

// shortenFrame takes a line of a stack, or a path alone.
func (s Screen) shortenFrame(frame string) string {
	parts := pathInFrame.FindStringSubmatch(frame)
	if parts == nil {
		return frame
	}
	return parts[1] + s.shortenPath(parts[2]) + parts[3]
}

// shortenPaths shortens each absolute path in a message.
func (s Screen) shortenPaths(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	if strings.Contains(s.GameRoot, " ") { // the pattern would take that for the end of the path
		text = strings.NewReplacer(s.GameRoot+"/", "", strings.ReplaceAll(s.GameRoot+"/", "/", `\`), "").Replace(text)
	}
	return pathInText.ReplaceAllStringFunc(text, func(match string) string {
		parts := pathInText.FindStringSubmatch(match)
		if file, quoted := strings.CutPrefix(parts[2], `"`); quoted {
			return parts[1] + `"` + s.shortenPath(strings.TrimSuffix(file, `"`)) + `"`
		}
		return parts[1] + s.shortenPath(parts[2])
	})
}
