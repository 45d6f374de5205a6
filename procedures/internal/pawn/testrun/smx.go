package testrun

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

// A function is a public function of a compiled plugin.
type function struct {
	name       string
	place      place
	parameters int
	isVoid     bool
}

// A place is a line of a file, named as the compiler was given it.
type place struct {
	file string
	line int
}

var errNotSMX = errors.New("the compiler wrote a plugin whose functions cannot be read; tests need the spcomp of SourceMod 1.10 or later")

// These follow smx-headers.h, smx-v1.h and smx-typeinfo.h of SourcePawn.
type (
	smxHeader struct {
		Magic               uint32
		Version             uint16
		Compression         uint8
		DiskSize, ImageSize uint32
		Sections            uint8
		SectionNames, Data  uint32
	}
	smxSection struct{ Name, Offset, Size uint32 }
	// An smxMark gives the code at an address a public's name, a file's name or a line.
	smxMark   struct{ Address, Value uint32 }
	smxTable  struct{ HeaderSize, RowSize, Rows uint32 }
	smxMethod struct{ Name, Start, End, Signature uint32 }
)

const (
	smxMagic = 0x53504646
	smxVoid  = 0x70
)

// publicFunctions reads an uncompressed plugin, and returns its public functions in the order of their source.
// Unlike the source, the plugin knows what macros, #if and comments have left.
func publicFunctions(smx []byte) (functions []function, _ error) {
	sections := sectionsOf(smx)
	methods := sections["rtti.methods"]
	table, ok := decode[smxTable](methods, 0)
	if !ok || table.RowSize == 0 {
		return nil, errNotSMX
	}
	public := map[string]bool{}
	for _, mark := range marksIn(sections[".publics"]) {
		public[textAt(sections[".names"], mark.Value)] = true
	}
	fileNames := sections[".dbg.strings"]
	if fileNames == nil {
		fileNames = sections[".names"]
	}
	files, lines := marksIn(sections[".dbg.files"]), marksIn(sections[".dbg.lines"])

	rows := rowsOf[smxMethod](from(methods, table.HeaderSize), int(table.RowSize))
	slices.SortFunc(rows, func(a, b smxMethod) int { return cmp.Compare(a.Start, b.Start) })
	for _, method := range rows {
		name, signature := textAt(sections[".names"], method.Name), from(sections["rtti.data"], method.Signature)
		if public[name] && len(signature) >= 2 {
			functions = append(functions, function{
				name: name, parameters: int(signature[0]), isVoid: signature[1] == smxVoid,
				place: place{textAt(fileNames, valueAt(files, method.Start)), firstLineFrom(lines, method.Start)},
			})
		}
	}
	return functions, nil
}

func sectionsOf(smx []byte) map[string][]byte {
	header, _ := decode[smxHeader](smx, 0)
	if header.Magic != smxMagic || header.Compression != 0 {
		return nil
	}
	sections := map[string][]byte{}
	for i := range int(header.Sections) {
		section, _ := decode[smxSection](smx, binary.Size(header)+i*binary.Size(smxSection{}))
		data := from(smx, section.Offset)
		sections[textAt(from(smx, header.SectionNames), section.Name)] = data[:min(uint64(section.Size), uint64(len(data)))]
	}
	return sections
}

func marksIn(section []byte) []smxMark { return rowsOf[smxMark](section, binary.Size(smxMark{})) }

// valueAt returns the value of the last mark that is not after address.
func valueAt(marks []smxMark, address uint32) (value uint32) {
	for _, mark := range marks {
		if mark.Address > address {
			break
		}
		value = mark.Value
	}
	return value
}

// firstLineFrom returns the line of the first code from address on. The plugin counts lines from 0.
func firstLineFrom(lines []smxMark, address uint32) int {
	for _, mark := range lines {
		if mark.Address >= address {
			return int(mark.Value) + 1
		}
	}
	return 0
}

func rowsOf[T any](data []byte, rowSize int) (rows []T) {
	for offset := 0; ; offset += rowSize {
		row, ok := decode[T](data, offset)
		if !ok {
			return rows
		}
		rows = append(rows, row)
	}
}

func decode[T any](data []byte, offset int) (value T, ok bool) {
	_, err := binary.Decode(data[min(offset, len(data)):], binary.LittleEndian, &value)
	return value, err == nil
}

func from(data []byte, offset uint32) []byte { return data[min(uint64(offset), uint64(len(data))):] }

func textAt(data []byte, offset uint32) string {
	text, _, _ := bytes.Cut(from(data, offset), []byte{0})
	return string(text)
}
