package archive

import (
	"context"
	"io"
	"io/fs"
	"path"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Copy takes a folder as a release, and copies its files into dir, so that what is checked is what is installed.
func Copy(ctx context.Context, dir string, folder workspace.Path) (Archive, error) {
	u := unpacker{dir: dir}
	err := u.addFolder(ctx, folder, "")
	return Archive{Name: folder.Base(), Files: u.files}, err
}

func (u *unpacker) addFolder(ctx context.Context, folder workspace.Path, prefix string) error {
	listing, err := folder.List(ctx)
	if err != nil {
		return err
	}
	if len(listing.Unreachable) > 0 {
		return refuse("it has a link: %v", listing.Unreachable[0])
	}
	for _, entry := range listing.Entries {
		name, mode := path.Join(prefix, entry.Name), entry.Info.Mode()
		if isClutter(name) {
			continue
		}
		if entry.Path.IsLink() {
			mode = fs.ModeSymlink
		}
		err := u.add(ctx, name, mode, entry.Info.Size(), func() (io.ReadCloser, error) { return entry.Path.Open(ctx, 0) })
		if err == nil && mode.IsDir() {
			err = u.addFolder(ctx, entry.Path, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
