package workspace

import (
	"fmt"
	"slices"
)

// maxGapsNamed bounds the gaps that a result spells out.
const maxGapsNamed = 20

// Gaps collects what a read left out, so that a short answer is not taken for a whole one.
type Gaps struct {
	named   []string
	unnamed map[string]bool
}

// Add takes errors that each name what was left out, and why. It ignores nil and repeats.
func (g *Gaps) Add(causes ...error) {
	for _, cause := range causes {
		switch {
		case cause == nil || slices.Contains(g.named, cause.Error()):
		case len(g.named) < maxGapsNamed:
			g.named = append(g.named, cause.Error())
		case g.unnamed == nil:
			g.unnamed = map[string]bool{cause.Error(): true}
		default:
			g.unnamed[cause.Error()] = true
		}
	}
}

// Named returns the first causes, and then a count of any others.
func (g *Gaps) Named() []string {
	if len(g.unnamed) == 0 {
		return g.named
	}
	return append(slices.Clip(g.named), fmt.Sprintf("and %d more", len(g.unnamed)))
}
