// Package needs reads what a compiled plugin needs of a server, and asks the
// server which of those things it lacks. SourceMod itself names only the first.
package needs

import (
	"bytes"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
)

// The kinds of [Need].
const (
	extension = "extension"
	library   = "library"
	native    = "native"
)

// A Need is one thing without which a plugin does not load.
type Need struct {
	Kind    string `json:"kind" jsonschema_description:"extension, library or native."`
	Name    string `json:"name"`
	File    string `json:"file,omitempty" jsonschema_description:"The extension or plugin that provides it."`
	Include string `json:"include,omitempty" jsonschema_description:"The include that declares it."`

	symbol string // by which an include declares it
}

// Of returns the needs of a build, but for those that it marks as optional.
func Of(build []byte) (needs []Need, err error) {
	sections, err := smx.Sections(build)
	if err != nil {
		return nil, err
	}
	names, data := sections[".names"], sections[".data"].From(sections[".data"].Cell(8))
	for table := sections[".pubvars"]; len(table) >= 8; table = table[8:] {
		symbol, fields := names.Text(table.Cell(4)), data.From(table.Cell(0))
		need := Need{Name: data.Text(fields.Cell(0)), File: data.Text(fields.Cell(4)), symbol: symbol}
		switch {
		case strings.HasPrefix(symbol, "__ext_") && fields.Cell(12) != 0:
			need.Kind = extension
		case strings.HasPrefix(symbol, "__pl_") && fields.Cell(8) != 0:
			need.Kind = library
		default:
			continue
		}
		needs = append(needs, need)
	}
	for table := sections[".natives"]; len(table) >= 4; table = table[4:] {
		// A plugin spells out a native's name to mark it as optional, or to provide it.
		if name := names.Text(table.Cell(0)); !hasText(data, name) {
			needs = append(needs, Need{Kind: native, Name: name, symbol: name})
		}
	}
	return needs, nil
}

// hasText looks for a whole string. Each starts on a cell, and no letter of another comes before it.
func hasText(s smx.Span, text string) bool {
	for at := 0; ; at++ {
		found := bytes.Index(s[at:], []byte(text+"\x00"))
		if found < 0 {
			return false
		}
		if at += found; at%4 == 0 && (at == 0 || s[at-1] < ' ' || s[at-1] > '~') {
			return true
		}
	}
}
