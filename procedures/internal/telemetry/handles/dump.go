// Package handles counts the handles in SourceMod's dumps, and compares counts over time.
package handles

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ownerBytes is where SourceMod cuts the name of an owner.
const ownerBytes = 20

// Count is the handles of one type that one owner holds.
type Count struct {
	Plugin string `json:"plugin" jsonschema_description:"The owner: a plugin's or extension's file, or a part of SourceMod. Ends in … where SourceMod cut a name that several share."`
	Type   string `json:"type" jsonschema_description:"SourceMod's name: CellArray is an ArrayList, Trie a StringMap."`
	Count  int    `json:"count"`
	Bytes  int    `json:"bytes" jsonschema_description:"Approximate; some types report none."`
	Growth int    `json:"growth,omitempty" jsonschema_description:"The change in count since the earlier snapshot."`
}

type key struct{ plugin, kind string }

func (c Count) key() key { return key{c.Plugin, c.Type} }

// Parse counts the rows of a dump, most handles first. Owners are as SourceMod cut them.
// It holds one row at a time, since the dump of a leak can have a million.
func Parse(dump io.Reader) ([]Count, error) {
	counts := map[key]Count{}
	lines := bufio.NewScanner(dump)
	for lines.Scan() {
		line := lines.Text()
		cells := strings.Split(line, "\t")
		if len(cells) < 4 || !strings.HasPrefix(line, "0x") {
			continue
		}
		k := key{strings.ReplaceAll(strings.TrimSpace(cells[1]), `\`, "/"), strings.TrimSpace(cells[2])}
		size, _ := strconv.ParseInt(strings.TrimSpace(cells[3]), 10, 32)
		c := counts[k]
		counts[k] = Count{Plugin: k.plugin, Type: k.kind, Count: c.Count + 1, Bytes: c.Bytes + int(max(0, size))}
	}
	return sorted(slices.Collect(maps.Values(counts))), lines.Err()
}

// MayBelongTo reports whether the owner, as SourceMod cut it, fits a plugin's file.
func (c Count) MayBelongTo(file string) bool { return c.Plugin == file[:min(len(file), ownerBytes)] }

// CompleteNames names each owner in full where exactly one of files starts with
// what SourceMod kept. That changes as plugins come and go, so compare counts first.
func CompleteNames(counts []Count, files []string) {
	for i, c := range counts {
		counts[i].Plugin = fullName(c.Plugin, files)
	}
}

func fullName(owner string, files []string) string {
	if len(owner) < ownerBytes {
		return owner
	}
	matches := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.HasPrefix(file, owner) })
	if len(matches) == 1 {
		return matches[0]
	}
	return owner + "…"
}

// Changes returns the counts that differ from before, most growth first.
func Changes(before, now []Count) []Count {
	changes := map[key]Count{}
	for _, c := range before {
		changes[c.key()] = Count{Plugin: c.Plugin, Type: c.Type, Growth: -c.Count}
	}
	for _, c := range now {
		c.Growth = c.Count + changes[c.key()].Growth
		changes[c.key()] = c
	}
	maps.DeleteFunc(changes, func(_ key, c Count) bool { return c.Growth == 0 })
	return sorted(slices.Collect(maps.Values(changes)))
}

func sorted(counts []Count) []Count {
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(b.Growth-a.Growth, b.Count-a.Count, cmp.Compare(a.Plugin, b.Plugin), cmp.Compare(a.Type, b.Type))
	})
	return counts
}
