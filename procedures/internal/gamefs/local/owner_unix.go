//go:build unix

package local

import (
	"io/fs"
	"os"
	"syscall"
)

// adoptOwner gives name the owner and group of model, as far as the system
// allows: only root may give a file away, but any member may set its group.
func adoptOwner(root *os.Root, name string, model fs.FileInfo) {
	stat, ok := model.Sys().(*syscall.Stat_t)
	if ok && root.Lchown(name, int(stat.Uid), int(stat.Gid)) != nil {
		_ = root.Lchown(name, -1, int(stat.Gid))
	}
}
