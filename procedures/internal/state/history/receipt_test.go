package history

import (
	"log/slog"
	"maps"
	"slices"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

func TestOldPackageChangesGoAndTheirReceiptsStay(t *testing.T) {
	db, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	log := New(db, "default", slog.New(slog.DiscardHandler))
	log.maxSpooled = 25
	for _, name := range []string{"a", "b", "c"} {
		change := Change{Token: name, Files: []File{{Path: name, Action: Updated}}, Receipt: &Receipt{Name: name, After: "1"}, Spooled: 10}
		if _, err := log.Record(t.Context(), change); err != nil {
			t.Fatal(err)
		}
	}
	if tokens, err := log.PackageTokens(t.Context()); !slices.Equal(slices.Sorted(maps.Keys(tokens)), []string{"b", "c"}) {
		t.Errorf("the history has %v, %v", tokens, err)
	}
	if receipts, err := log.Receipts(t.Context()); len(receipts) != 3 {
		t.Errorf("the receipts are %v, %v", receipts, err)
	}
	if others, err := New(db, "other", log.logger).Receipts(t.Context()); len(others) != 0 || err != nil {
		t.Errorf("another server has %v, %v", others, err)
	}
}
