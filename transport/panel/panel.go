// Package panel holds the admin panel: ES modules and CSS that are served as
// they are, and that reach the application only through /api/trpc.
package panel

import (
	"embed"
	"io/fs"
)

//go:embed web
var embedded embed.FS

// Files returns the pages, with index.html at the root.
func Files() fs.FS {
	files, err := fs.Sub(embedded, "web")
	if err != nil {
		panic(err) // only a malformed folder name fails
	}
	return files
}
