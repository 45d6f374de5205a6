//go:build !unix

package local

import (
	"io/fs"
	"os"
)

// adoptOwner has nothing to do where a file inherits its folder's access list.
func adoptOwner(*os.Root, string, fs.FileInfo) {}
