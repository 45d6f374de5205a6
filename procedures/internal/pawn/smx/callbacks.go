package smx

import "strings"

// A CallbackTable has the functions that can be called from outside a plugin, by their
// symbols: OnGameFrame for a public one, and .3568.Tick for one that is only passed to a native.
type CallbackTable map[string]Function

// Callbacks returns a build's callbacks, with their Name, File and Line.
func Callbacks(build []byte) (CallbackTable, error) {
	sections, err := Sections(build)
	if err != nil {
		return nil, err
	}
	table, places := CallbackTable{}, placesIn(sections)
	for _, row := range sections[".publics"].rows(pairSize) {
		symbol := sections[".names"].Text(row.Cell(4))
		function := Function{Name: symbol[strings.LastIndexByte(symbol, '.')+1:]}
		function.File, function.Line = places.of(row.Cell(0))
		table[symbol] = function
	}
	return table, nil
}

// Find returns the callback with a symbol, or else the only one whose symbol starts so.
func (t CallbackTable) Find(symbol string) (found Function, ok bool) {
	if found, ok = t[symbol]; ok {
		return found, true
	}
	matches := 0
	for whole, function := range t {
		if strings.HasPrefix(whole, symbol) {
			found, matches = function, matches+1
		}
	}
	return found, matches == 1
}
