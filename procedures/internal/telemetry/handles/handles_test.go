package handles

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
)

func row(owner, kind, memory string) string {
	return fmt.Sprintf("0x00900009\t%-20.20s\t%-20.20s\t%-10.10s\t%-30.30s\r\n", owner, kind, memory, "12/25/2026 - 15:30:19")
}

var (
	files = []string{"a.smx", "sub/a_very_long_plugin_name.smx", "disabled/mcp_scratch_a.smx", "disabled/mcp_scratch_b.smx"}
	dump  = "Handle\tOwner\tType\tMemory\tTime Created\n-----\n" +
		row("a.smx", "Timer", "-1") + strings.Repeat(row("a.smx", "Trie", "100"), 3) +
		strings.Repeat(row(`sub\a_very_long_plugin_name.smx`, "CellArray", "40"), 2) + row(files[2], "Timer", "-1") +
		"-- Approximately 380 bytes of memory are in use by Handles.\n"
)

func TestParse(t *testing.T) {
	want := []Count{
		{Plugin: "a.smx", Type: "Trie", Count: 3, Bytes: 300},
		{Plugin: files[1], Type: "CellArray", Count: 2, Bytes: 80},
		{Plugin: "a.smx", Type: "Timer", Count: 1},
		{Plugin: "disabled/mcp_scratch…", Type: "Timer", Count: 1},
	}
	got := parse(dump)
	CompleteNames(got, files)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSampleAddsUpToSourceModsTotal(t *testing.T) {
	sample, err := os.ReadFile("../../../../../shared/samples/console/dump_handles.txt")
	if err != nil {
		t.Skip("needs the samples beside the repository:", err)
	}
	total := 0
	for _, c := range parse(string(sample)) {
		total += c.Bytes
	}
	if !strings.Contains(string(sample), fmt.Sprintf("Approximately %d bytes", total)) {
		t.Errorf("the rows add up to %d bytes", total)
	}
}

func TestChanges(t *testing.T) {
	before := []Count{{Plugin: "same", Count: 5}, {Plugin: "leaks", Count: 1}, {Plugin: "gone", Count: 2}}
	now := []Count{{Plugin: "same", Count: 5}, {Plugin: "new", Count: 1}, {Plugin: "leaks", Count: 4}}
	want := []Count{{Plugin: "leaks", Count: 4, Growth: 3}, {Plugin: "new", Count: 1, Growth: 1}, {Plugin: "gone", Growth: -2}}
	if diff := cmp.Diff(want, Changes(before, now)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyTheLatestSnapshotsAreKept(t *testing.T) {
	snapshots, start := Snapshots{FS: gamefstest.NewMemory("/data"), Dir: "/data/handles"}, time.Now()
	var ids []string
	for i := range maxSnapshots + 1 {
		id, err := snapshots.Save(t.Context(), Snapshot{At: start.Add(time.Duration(i) * time.Second), Counts: []Count{{Count: i}}})
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, id)
	}
	if second, err := snapshots.Load(t.Context(), ids[1]); err != nil || second.Counts[0].Count != 1 {
		t.Errorf("the oldest that is kept: %+v, %v", second, err)
	}
	for _, id := range []string{ids[0], "../x"} {
		if _, err := snapshots.Load(t.Context(), id); err == nil || !strings.Contains(err.Error(), "no snapshot") {
			t.Errorf("Load(%q): %v", id, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(dump)
	f.Add("0x1\ta\tb\t-1")
	f.Fuzz(func(t *testing.T, dump string) {
		counts, total := parse(dump), 0
		for _, c := range counts {
			if total += c.Count; c.Count < 1 || c.Bytes < 0 {
				t.Errorf("malformed: %+v", c)
			}
		}
		if rows := strings.Count(dump, "0x"); total > rows {
			t.Errorf("%d handles in at most %d rows", total, rows)
		}
	})
}

func TestAnAgeFindsTheFirstSnapshotSince(t *testing.T) {
	snapshots := Snapshots{FS: gamefstest.NewMemory("/data"), Dir: "/data/handles"}
	for _, hours := range []int{30, 5, 3} {
		if _, err := snapshots.Save(t.Context(), Snapshot{At: time.Now().Add(-time.Duration(hours) * time.Hour), Counts: []Count{{Count: hours}}}); err != nil {
			t.Fatal(err)
		}
	}
	for since, hours := range map[string]int{"3d": 30, "1d": 5, "4h": 3, "1960-01-01": 30} {
		if found, err := snapshots.Find(t.Context(), since); err != nil || found.Counts[0].Count != hours {
			t.Errorf("%s gave %+v, %v", since, found, err)
		}
	}
	if _, err := snapshots.Find(t.Context(), "10m"); err == nil || !strings.Contains(err.Error(), "no snapshot was taken since 10m") {
		t.Errorf("10m gave %v", err)
	}
}

// parse gives no rows for a dump that cannot be read.
func parse(dump string) []Count {
	counts, _ := Parse(strings.NewReader(dump))
	return counts
}
