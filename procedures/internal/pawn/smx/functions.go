package smx

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// A Function is a public function of a plugin.
type Function struct {
	Name string
	// File is named as the compiler was given it.
	File       string
	Line       int
	Parameters int
	IsVoid     bool
}

const (
	// A row of .publics, .dbg.files or .dbg.lines is a code address and a value.
	pairSize = 8
	// A row of rtti.methods starts with a name, a first and a last address, and a signature.
	methodSize = 16
	voidType   = 0x70
	// functionType starts a signature from SourceMod 1.13 on. Before, the number of parameters did.
	functionType = "\x32"
)

// PublicFunctions returns a build's public functions in the order of their source.
// Unlike the source, the build knows what macros, #if and comments have left.
func PublicFunctions(build []byte) (functions []Function, _ error) {
	sections, err := Sections(build)
	if err != nil {
		return nil, err
	}
	names, table := sections[".names"], sections["rtti.methods"]
	rowSize := table.Cell(4)
	if rowSize < methodSize {
		return nil, errors.New("the build does not describe its functions, as those of SourceMod 1.10 and later do")
	}
	public := map[string]bool{}
	for _, row := range sections[".publics"].rows(pairSize) {
		public[names.Text(row.Cell(4))] = true
	}
	places := placesIn(sections)

	methods := table.From(table.Cell(0)).rows(rowSize)
	slices.SortFunc(methods, func(a, b Span) int { return cmp.Compare(a.Cell(4), b.Cell(4)) })
	for _, method := range methods {
		name, start, signature := names.Text(method.Cell(0)), method.Cell(4), sections["rtti.data"].From(method.Cell(12))
		signature = bytes.TrimPrefix(signature, []byte(functionType))
		if !public[name] || len(signature) < 2 {
			continue
		}
		function := Function{Name: name, Parameters: int(signature[0]), IsVoid: signature[1] == voidType}
		function.File, function.Line = places.of(start)
		functions = append(functions, function)
	}
	return functions, nil
}

// places tell which source each code address came from.
type places struct {
	fileNames    Span
	files, lines []Span
}

func placesIn(sections map[string]Span) places {
	fileNames, separate := sections[".dbg.strings"]
	if !separate {
		fileNames = sections[".names"]
	}
	return places{fileNames, sections[".dbg.files"].rows(pairSize), sections[".dbg.lines"].rows(pairSize)}
}

func (p places) of(address uint32) (file string, line int) {
	for _, row := range p.files {
		if row.Cell(0) <= address {
			file = p.fileNames.Text(row.Cell(4))
		}
	}
	if i := slices.IndexFunc(p.lines, func(row Span) bool { return row.Cell(0) >= address }); i >= 0 {
		line = int(p.lines[i].Cell(4)) + 1 // the build counts from 0
	}
	return file, line
}

func (s Span) rows(size uint32) (rows []Span) {
	for ; int64(len(s)) >= int64(size); s = s[size:] {
		rows = append(rows, s[:size])
	}
	return rows
}
