package packages

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A package's files are named from the game's folder, as they lie on a server with the usual layout.
const (
	sourceModDir = "addons/sourcemod/"
	pluginsDir   = sourceModDir + "plugins/"
	scriptingDir = sourceModDir + "scripting/"
)

// ownFolders are those of SourceMod by which a release that lacks addons/sourcemod is known.
var ownFolders = []string{"plugins", "scripting", "translations", "gamedata", "configs", "extensions"}

// looseFiles says where a file goes that lies in no folder, by how its name ends.
var looseFiles = []struct{ suffix, dir string }{
	{".smx", pluginsDir}, {".sp", scriptingDir}, {".inc", scriptingDir + "include/"},
	{".phrases.txt", sourceModDir + "translations/"}, {".games.txt", sourceModDir + "gamedata/"},
}

// findTop returns the folder of an archive that stands for the game's or
// SourceMod's, with a slash at its end unless it is the archive's top.
func findTop(files []archive.File) (string, error) {
	isAddons := func(part string) bool {
		return part == "addons/" || slices.Contains(ownFolders, strings.TrimSuffix(part, "/"))
	}
	isPlugin := func(part string) bool { return path.Ext(part) == ".smx" }
	for _, marks := range []func(string) bool{isAddons, isPlugin, isGameFolder} {
		switch tops := shallowest(files, marks); len(tops) {
		case 0:
		case 1:
			return tops[0], nil
		default:
			return "", router.Errorf(router.BadRequest, "the package has several layouts, in %s: unpack it, and give the path of one", strings.Join(tops, " and "))
		}
	}
	return "", router.Errorf(router.BadRequest, "the package has nothing for a game server: no .smx file, and no folder such as addons, plugins or cfg")
}

func isGameFolder(part string) bool {
	name, isFolder := strings.CutSuffix(part, "/")
	return isFolder && slices.Contains(workspace.PackageFolders, name)
}

// shallowest returns the highest folders that hold something marked. marks gets
// a name in lower case, with a slash after it for a folder.
func shallowest(files []archive.File, marks func(part string) bool) []string {
	byDepth := map[int]map[string]bool{}
	for _, file := range files {
		parts := strings.SplitAfter(file.Name, "/")
		for depth, part := range parts {
			if part = strings.ToLower(part); marks(part) {
				if byDepth[depth] == nil {
					byDepth[depth] = map[string]bool{}
				}
				byDepth[depth][strings.Join(parts[:depth], "")] = true
			}
			if isGameFolder(part) { // cfg/plugins is not SourceMod's plugins
				break
			}
		}
	}
	if len(byDepth) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(byDepth[slices.Min(slices.Collect(maps.Keys(byDepth)))]))
}

// place returns where a file of the archive belongs, or "" if nowhere, as for a README.
func place(top, name string) string {
	rel, inside := strings.CutPrefix(name, top)
	if above := strings.TrimSuffix(top, path.Base(top)+"/"); !inside && strings.EqualFold(path.Base(top), "sourcemod") {
		// Beside a bare sourcemod folder lie cfg and the like.
		rel, inside = strings.CutPrefix(name, above)
		inside = inside && isGameFolder(strings.ToLower(strings.SplitAfter(rel, "/")[0]))
	}
	first, rest, inFolder := strings.Cut(rel, "/")
	switch first = strings.ToLower(first); {
	case !inside:
	case !inFolder:
		for _, loose := range looseFiles {
			if strings.HasSuffix(first, loose.suffix) {
				return loose.dir + rel
			}
		}
	case first == "scripts" && !slices.Contains([]string{".txt", ".nut", ".pop"}, path.Ext(rest)): // a repository's build scripts
	case isGameFolder(first + "/"):
		return usualCase(first + "/" + rest)
	case first == "include":
		return scriptingDir + "include/" + rest
	case first == "data" || slices.Contains(ownFolders, first):
		return sourceModDir + first + "/" + rest
	}
	return ""
}

// usualCase spells SourceMod's own folders as a game on Linux looks for them.
func usualCase(name string) string {
	if len(name) < len(sourceModDir) || !strings.EqualFold(name[:len(sourceModDir)], sourceModDir) {
		return name
	}
	rel := name[len(sourceModDir):]
	if first, rest, _ := strings.Cut(rel, "/"); rest != "" && slices.Contains(ownFolders, strings.ToLower(first)) {
		rel = strings.ToLower(first) + "/" + rest
	}
	return sourceModDir + rel
}
