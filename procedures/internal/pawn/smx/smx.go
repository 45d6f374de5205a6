// Package smx reads compiled plugins, whose format is in SourcePawn's smx-headers.h, smx-v1.h and smx-typeinfo.h.
package smx

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
)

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

// Sections returns the parts of a build by name.
func Sections(build []byte) (map[string]Span, error) {
	var h header
	headerSize, err := binary.Decode(build, binary.LittleEndian, &h)
	if err != nil || string(h.Magic[:]) != "FFPS" || int64(h.PackedAt) > int64(len(build)) {
		return nil, errNotAPlugin
	}
	image := Span(build)
	if h.Compressed {
		packed, err := zlib.NewReader(bytes.NewReader(build[h.PackedAt:]))
		if err == nil {
			image, err = io.ReadAll(io.MultiReader(bytes.NewReader(build[:h.PackedAt]), io.LimitReader(packed, maxImageBytes)))
		}
		if err != nil {
			return nil, errNotAPlugin
		}
	}
	sections := map[string]Span{}
	for i := range uint32(h.Sections) {
		row := image.From(uint32(headerSize) + 12*i)
		content := image.From(row.Cell(4))
		sections[image.From(h.NamesAt).Text(row.Cell(0))] = content[:min(int64(len(content)), int64(row.Cell(8)))]
	}
	return sections, nil
}

// A Span is a part of a build. Reading past its end gives nothing.
type Span []byte

// From returns the rest from an offset.
func (s Span) From(at uint32) Span { return s[min(int64(at), int64(len(s))):] }

// Cell returns the 32-bit number at an offset.
func (s Span) Cell(at uint32) uint32 {
	if s = s.From(at); len(s) < 4 {
		return 0
	}
	return binary.LittleEndian.Uint32(s)
}

// Text returns the string at an offset.
func (s Span) Text(at uint32) string {
	text, _, _ := bytes.Cut(s.From(at), []byte{0})
	return string(text)
}
