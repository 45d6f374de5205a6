// Package gamemaps finds the maps that a game server has, and reads its map
// cycle: the file that lists the maps to play in turn.
package gamemaps

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	// workshopFolder is where TF2 keeps what it has downloaded, in a folder for each id.
	workshopFolder = "../steamapps/workshop/content/440"
	// maxDepth bounds the folders below maps, where links can form a loop.
	maxDepth = 2
)

// A Game is the server whose maps are wanted.
type Game struct {
	Link  *plugin.Link
	Files *workspace.Workspace
	FS    gamefs.FS
	Root  string // the game's folder, or "" if we do not have it
}

// A Gap is a place that could not be read. Only Cause may hold a path of the machine.
type Gap struct {
	Place string
	Cause error
}

// Installed is the maps that a server has.
type Installed struct {
	Gaps []Gap
	// byLowerCase has each name as the game takes it.
	byLowerCase map[string]string
	// whole says that a map which is not here is not installed.
	whole bool
}

// Installed lists the folders that the engine mounts. Only where they do not
// tell all does it ask the game, whose own list can be out of date.
func (g Game) Installed(ctx context.Context) Installed {
	ctx = gamefs.Remembering(ctx)
	s := search{fsys: g.FS, root: g.Root, Installed: Installed{byLowerCase: map[string]string{}}}
	if g.Root == "" {
		s.Gaps = []Gap{{"the maps folder", errNoFolder}}
	} else {
		s.mountedFolders(ctx)
	}
	if s.whole = s.Gaps == nil; !s.whole {
		s.askGame(ctx, g.Link)
	}
	if g.Root != "" {
		s.workshop(ctx)
	}
	return s.Installed
}

var errNoFolder = errors.New("there is no game folder: set paths.gameRoot or remote.url in the config")

// Names are sorted, without regard to case.
func (i Installed) Names() []string {
	names := []string{}
	for _, lower := range slices.Sorted(maps.Keys(i.byLowerCase)) {
		names = append(names, i.byLowerCase[lower])
	}
	return names
}

// Nearest returns the map that was most likely meant by a name that no map has.
func (i Installed) Nearest(name string) (near string, ok bool) {
	if name = trimExtension(name); i.byLowerCase[strings.ToLower(name)] == name || isWorkshop(name) {
		return "", false
	}
	return spelling.Nearest(name, i.Names())
}

func trimExtension(name string) string {
	if extension := path.Ext(name); strings.EqualFold(extension, ".bsp") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// workshopName matches workshop/ID and workshop/NAME.ugcID.
var workshopName = regexp.MustCompile(`(?i)^workshop/(?:[^/]*\.ugc)?\d+$`)

func isWorkshop(name string) bool { return workshopName.MatchString(name) }

type search struct {
	Installed
	fsys gamefs.FS
	root string
}

// add keeps the first of two names that differ only in case, as that one is mounted first.
func (s *search) add(name string) {
	if lower := strings.ToLower(name); s.byLowerCase[lower] == "" {
		s.byLowerCase[lower] = name
	}
}

func (s *search) mountedFolders(ctx context.Context) {
	folders, files := s.list(ctx, "custom")
	for _, name := range folders {
		s.walk(ctx, path.Join("custom", name, "maps"), "")
	}
	for _, name := range files {
		if strings.EqualFold(path.Ext(name), ".vpk") {
			s.Gaps = append(s.Gaps, Gap{"custom/" + name, errors.New("it is an archive")})
		}
	}
	if _, err := s.fsys.Stat(ctx, s.at("maps")); errors.Is(err, fs.ErrNotExist) {
		s.Gaps = append(s.Gaps, Gap{"maps", fmt.Errorf("%s does not exist: check paths.gameRoot in the config", s.at("maps"))})
	}
	s.walk(ctx, "maps", "")
	s.walk(ctx, "download/maps", "")
}

// walk adds the maps in one folder of a maps folder, and in those below it.
func (s *search) walk(ctx context.Context, mapsFolder, below string) {
	folders, files := s.list(ctx, path.Join(mapsFolder, below))
	for _, file := range files {
		if name := trimExtension(file); name != file && name != "" {
			s.add(below + name)
		}
	}
	if strings.Count(below, "/") < maxDepth {
		for _, name := range folders {
			s.walk(ctx, mapsFolder, below+name+"/")
		}
	}
}

func (s *search) workshop(ctx context.Context) {
	ids, _ := s.list(ctx, workshopFolder)
	for _, id := range ids {
		_, files := s.list(ctx, path.Join(workshopFolder, id))
		for _, file := range files {
			if name := trimExtension(file); name != file {
				s.add("workshop/" + name + ".ugc" + id)
			}
		}
	}
}

// at lets a link lead anywhere: instances often share their maps that way, and only names are read.
func (s *search) at(rel string) gamefs.Name { return gamefs.At(gamefs.Join(s.root, rel)) }

// list takes a missing folder for an empty one, and a link for what it leads to.
func (s *search) list(ctx context.Context, dir string) (folders, files []string) {
	infos, err := s.fsys.List(ctx, s.at(dir))
	s.noteGap(dir, err)
	for _, info := range infos {
		name := info.Name()
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction on Windows is irregular
			if info, err = s.fsys.Stat(ctx, s.at(path.Join(dir, name))); err != nil {
				s.noteGap(path.Join(dir, name), err)
				continue
			}
		}
		if info.IsDir() {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	return folders, files
}

func (s *search) noteGap(place string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, gamefs.ErrNotFolder) {
		s.Gaps = append(s.Gaps, Gap{place, err})
	}
}

// listedMap matches a row of the maps command. Chat that strays into the output begins with a name.
var listedMap = regexp.MustCompile(`(?m)^[A-Z ]*:? *\(fs\) +(\S+)\s*?$`)

func (s *search) askGame(ctx context.Context, link *plugin.Link) {
	ctx, cancel := context.WithTimeout(ctx, gamePatience)
	defer cancel()
	printed, err := link.Console(ctx, "maps *")
	rows := listedMap.FindAllStringSubmatch(printed.Text, -1)
	switch {
	case err != nil:
	case len(rows) == 0:
		err = errors.New("its maps command listed none")
	case printed.Truncated:
		rows, err = rows[:len(rows)-1], errors.New(printed.Missing) // the last name may be cut
	}
	for _, row := range rows {
		s.add(trimExtension(row[1]))
	}
	if s.whole = err == nil; s.whole {
		s.Gaps = nil
	} else {
		s.Gaps = append(s.Gaps, Gap{"the game's own list of maps", err})
	}
}
