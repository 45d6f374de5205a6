// Package needs reads what a compiled plugin needs of a server, and asks the
// server which of those things it lacks. SourceMod itself names only the first.
package needs

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"strings"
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

// maxImageBytes is many times the largest known plugin, unpacked.
const maxImageBytes = 64 << 20

var errNotAPlugin = errors.New("it is not a compiled plugin")

// header starts a .smx file. The table of sections follows it.
type header struct {
	Magic               [4]byte
	Version             uint16
	Compressed          bool
	DiskSize, ImageSize uint32
	Sections            uint8
	NamesAt, PackedAt   uint32
}

// Of returns the needs of a build, but for those that it marks as optional.
func Of(build []byte) (needs []Need, err error) {
	sections, err := sectionsOf(build)
	if err != nil {
		return nil, err
	}
	names, data := sections[".names"], sections[".data"].from(sections[".data"].cell(8))
	for table := sections[".pubvars"]; len(table) >= 8; table = table[8:] {
		symbol, fields := names.text(table.cell(4)), data.from(table.cell(0))
		need := Need{Name: data.text(fields.cell(0)), File: data.text(fields.cell(4)), symbol: symbol}
		switch {
		case strings.HasPrefix(symbol, "__ext_") && fields.cell(12) != 0:
			need.Kind = extension
		case strings.HasPrefix(symbol, "__pl_") && fields.cell(8) != 0:
			need.Kind = library
		default:
			continue
		}
		needs = append(needs, need)
	}
	for table := sections[".natives"]; len(table) >= 4; table = table[4:] {
		// A plugin spells out a native's name to mark it as optional, or to provide it.
		if name := names.text(table.cell(0)); !data.hasText(name) {
			needs = append(needs, Need{Kind: native, Name: name, symbol: name})
		}
	}
	return needs, nil
}

func sectionsOf(build []byte) (map[string]span, error) {
	var h header
	headerSize, err := binary.Decode(build, binary.LittleEndian, &h)
	if err != nil || string(h.Magic[:]) != "FFPS" || int64(h.PackedAt) > int64(len(build)) {
		return nil, errNotAPlugin
	}
	image := span(build)
	if h.Compressed {
		packed, err := zlib.NewReader(bytes.NewReader(build[h.PackedAt:]))
		if err == nil {
			image, err = io.ReadAll(io.MultiReader(bytes.NewReader(build[:h.PackedAt]), io.LimitReader(packed, maxImageBytes)))
		}
		if err != nil {
			return nil, errNotAPlugin
		}
	}
	sections := map[string]span{}
	for i := range uint32(h.Sections) {
		row := image.from(uint32(headerSize) + 12*i)
		content := image.from(row.cell(4))
		sections[image.from(h.NamesAt).text(row.cell(0))] = content[:min(int64(len(content)), int64(row.cell(8)))]
	}
	return sections, nil
}

// A span is a part of a build. Reading past its end gives nothing.
type span []byte

func (s span) from(at uint32) span { return s[min(int64(at), int64(len(s))):] }

func (s span) cell(at uint32) uint32 {
	if s = s.from(at); len(s) < 4 {
		return 0
	}
	return binary.LittleEndian.Uint32(s)
}

func (s span) text(at uint32) string {
	text, _, _ := bytes.Cut(s.from(at), []byte{0})
	return string(text)
}

// hasText looks for a whole string. Each starts on a cell, and no letter of another comes before it.
func (s span) hasText(text string) bool {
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
