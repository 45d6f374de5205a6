package history

import (
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
)

// A Diff shows what a change did to the text of its files.
type Diff struct {
	Binary    bool   `json:"binary,omitempty" jsonschema_description:"There is no diff, but undo works."`
	Text      string `json:"diff"`
	Truncated bool   `json:"diffTruncated,omitempty"`
}

// DiffOf compares two versions of the file that the diff calls name.
func DiffOf(name string, before, after []byte) (diff Diff) {
	if textfile.Check(before) != nil || textfile.Check(after) != nil {
		return Diff{Binary: true}
	}
	diff.Text, diff.Truncated = textfile.Diff(name, before, after)
	// The store keeps earlier versions, but not a password just set.
	switch base := strings.ToLower(path.Base(name)); {
	case strings.HasPrefix(base, adminfile.SimpleName): // a backup too
		diff.Text = secret.Mask{}.SimpleAdminsDiff(diff.Text)
	case strings.HasPrefix(base, adminfile.DetailedName):
		diff.Text = secret.Mask{}.AdminsDiff(diff.Text)
	case cfgfile.HasExtension(name):
		diff.Text = secret.Mask{}.CfgDiff(diff.Text)
	}
	return diff
}

// Clip cuts the diff to the whole lines that fit in limit bytes.
func (d *Diff) Clip(limit int) {
	if text, cut := textfile.Clip(d.Text, limit); cut {
		d.Text, d.Truncated = text, true
	}
}

// add appends the diff of a change's next file, unless the earlier ones have used up the room.
func (d *Diff) add(next Diff) {
	d.Binary = d.Binary && next.Binary
	if !d.Truncated {
		d.Text, d.Truncated = d.Text+next.Text, next.Truncated
		d.Clip(textfile.MaxDiffBytes)
	}
}
