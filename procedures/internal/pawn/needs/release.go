package needs

import (
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
)

// A Release gathers the needs of plugins that are installed together.
type Release struct {
	needs []Need
	// texts has the strings of each build, among which are the names of all that it provides.
	texts []smx.Span
	own   [][]Need
}

// Add takes one plugin's build.
func (r *Release) Add(build []byte) error {
	needs, err := Of(build)
	if err != nil {
		return err
	}
	sections, _ := smx.Sections(build) // Of has read them
	r.texts, r.own = append(r.texts, slices.Clone(sections[".data"].From(sections[".data"].Cell(8)))), append(r.own, needs)
	for _, need := range needs {
		if !slices.Contains(r.needs, need) {
			r.needs = append(r.needs, need)
		}
	}
	return nil
}

// FromOutside returns the needs that no plugin of the release seems to meet.
func (r *Release) FromOutside() []Need {
	return slices.DeleteFunc(slices.Clone(r.needs), func(need Need) bool {
		for i, text := range r.texts {
			if !need.IsExtension() && !slices.Contains(r.own[i], need) && hasText(text, need.Name) {
				return true
			}
		}
		return false
	})
}

// Is reports whether two needs are the same, whether or not their include is known.
func (n Need) Is(other Need) bool { return n.symbol == other.symbol }

// IsExtension reports whether the need is for an extension.
func (n Need) IsExtension() bool { return n.Kind == extension }

// IsNative reports whether the need is for one function.
func (n Need) IsNative() bool { return n.Kind == native }

// IsMetBy reports whether a file, named from the extensions folder, is the extension that is needed.
// Its name goes on with the game and the platform, as in sdktools.ext.2.tf2.so.
func (n Need) IsMetBy(file string) bool {
	return n.IsExtension() && strings.HasPrefix(strings.TrimPrefix(file, "x64/"), strings.TrimSuffix(n.File, ".ext")+".ext.")
}
