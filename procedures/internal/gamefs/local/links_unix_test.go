//go:build unix

package local

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

func linkedFolder(t *testing.T) string {
	dir := emptyFolder(t)
	err := cmp.Or(os.Mkdir(dir+"/root", 0o755), os.WriteFile(dir+"/outside", []byte("secret"), 0o644),
		os.Symlink("../outside", dir+"/root/out"), os.Symlink("..", dir+"/root/up"), os.Symlink("none", dir+"/root/broken"))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFollowTellsOfLinks(t *testing.T) {
	dir := linkedFolder(t)
	got, err := Disk{}.Follow(t.Context(), dir+"/root/out", dir+"/root/up/new", dir+"/root/broken/new")
	want := []gamefs.Target{{Path: dir + "/outside", IsLink: true}, {Path: dir + "/new"}, {Path: dir + "/root/broken/new", Broken: true}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestOnlyALinkInTheRootItselfMayLeadOut(t *testing.T) {
	dir := linkedFolder(t)
	root := gamefs.At(dir + "/root")
	if data, err := gamefs.ReadFile(t.Context(), Disk{}, root.Child("out"), 99); err == nil {
		t.Errorf("read %q through a link that leaves the root", data)
	}
	if gamefs.WriteFile(t.Context(), Disk{}, root.Child("up/new"), nil, gamefs.WriteOptions{}) == nil {
		t.Error("wrote through a link that leaves the root")
	}
	if err := gamefs.WriteFile(t.Context(), Disk{}, gamefs.At(dir+"/root/out"), []byte("new"), gamefs.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	_, replaced := os.Readlink(dir + "/root/out")
	if data, _ := os.ReadFile(dir + "/outside"); string(data) != "new" || replaced != nil {
		t.Errorf("the link's target holds %q, or the link was replaced", data)
	}
}
