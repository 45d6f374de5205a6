package plugin

import (
	"embed"
	"io/fs"
)

//go:embed scripting
var scripting embed.FS

// Sources returns the bridge plugin's source and its include file, as they are
// laid into a server's scripting folder.
func Sources() fs.FS {
	sources, err := fs.Sub(scripting, "scripting")
	if err != nil {
		panic(err) // only for a path that is not valid
	}
	return sources
}
