package packages

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Source says where a release is. It has one of Path, URL and Upload.
type Source struct {
	Path, URL, Upload string
	// Name is the package's, and SHA256 the archive's. Both are optional.
	Name, SHA256 string
	// Digest is that of the plan that a person has seen. If it is set, no other plan is carried out.
	Digest string
}

// A release is an unpacked archive whose files have been given their places.
type release struct {
	name    string
	named   bool // by the caller
	origin  Origin
	files   map[string]*workspace.Content
	skipped []Fate
}

const whyCompiler = "it is the compiler, or a program beside it"

const maxNameLength = 100

// packageName also keeps a name fit to be a plugin's.
var packageName = regexp.MustCompile(`^[^[:cntrl:]/\\:;"]+$`)

func normalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (p *Packages) open(ctx context.Context, source Source) (release, error) {
	a, from, err := p.unpack(ctx, source)
	if err != nil {
		return release{}, err
	}
	name, version := splitName(a.Name)
	r := release{
		name: normalName(cmp.Or(source.Name, name)), named: source.Name != "", files: map[string]*workspace.Content{},
		origin: Origin{Version: version, Source: from, SHA256: a.SHA256, InstalledAt: time.Now().UTC().Truncate(time.Second)},
	}
	if !packageName.MatchString(r.name) || utf8.RuneCountInString(r.name) > maxNameLength {
		return release{}, router.Errorf(router.BadRequest, "name: %q cannot name a package: give a name such as shop", cmp.Or(source.Name, a.Name))
	}
	if a.IsPlugin {
		if !r.named && !hasExtension(a.Name, ".smx") {
			return release{}, router.Errorf(router.BadRequest, "name: is required, because %s does not say what the plugin is called", a.Name)
		}
		// Its file has no version either, so that the next one replaces it.
		if !hasExtension(a.Name, ".smx") || name == "" {
			name = r.name
		}
		r.files[pluginsDir+name+".smx"] = a.Files[0].Content
		return r, r.check()
	}
	if err := r.layOut(a.Files); err != nil {
		return release{}, err
	}
	return r, r.check()
}

// unpack also returns how the source is recorded.
func (p *Packages) unpack(ctx context.Context, source Source) (a archive.Archive, from string, err error) {
	if source.URL != "" {
		a, err = archive.Download(ctx, p.Transport, p.WorkDir, source.URL, source.SHA256)
		from, _, _ = strings.Cut(source.URL, "?") // a query may hold a token
		return a, from, err
	}
	if source.Upload != "" {
		file, name, err := p.Uploads.open(source.Upload)
		if err != nil {
			return a, "", err
		}
		defer file.Close()
		a, err = archive.Unpack(ctx, p.WorkDir, name, file, source.SHA256)
		return a, name + ", uploaded", err
	}
	at, err := p.Files.Resolve(ctx, workspace.Scripting, source.Path)
	switch {
	case err != nil:
		return a, "", err
	case !isFolder(ctx, at):
	case source.SHA256 != "":
		return a, "", router.Errorf(router.BadRequest, "sha256: %s is a folder, which has no checksum", at.Abs)
	default:
		a, err = archive.Copy(ctx, p.WorkDir, at)
		return a, at.Abs, err
	}
	file, err := at.Open(ctx, 0)
	if err != nil {
		return a, "", err
	}
	defer file.Close()
	a, err = archive.Unpack(ctx, p.WorkDir, at.Base(), file, source.SHA256)
	return a, at.Abs, err
}

func (r *release) layOut(files []archive.File) error {
	top, err := findTop(files)
	if err != nil {
		return err
	}
	taken := map[string]string{}
	for _, file := range files {
		switch name := place(top, file.Name); {
		case name == "":
			r.skipped = append(r.skipped, Fate{Path: file.Name, Fate: skipped, Why: "it is in none of the game's folders"})
		case isCompilerPart(name):
			r.skipped = append(r.skipped, Fate{Path: file.Name, Fate: skipped, Why: whyCompiler})
		case taken[strings.ToLower(name)] != "":
			return router.Errorf(router.BadRequest, "the package is refused: both %s and %s would become %s", taken[strings.ToLower(name)], file.Name, name)
		default:
			taken[strings.ToLower(name)], r.files[name] = file.Name, file.Content
		}
	}
	return nil
}

func (r *release) check() error {
	for name := range r.files {
		if isOurs(name) {
			return router.Errorf(router.Forbidden, "the package is refused: %s would take the place of the bridge plugin or of a scratch script", name)
		}
	}
	if len(r.files) == 0 {
		return router.Errorf(router.BadRequest, "the package has no file that can be installed")
	}
	return nil
}
