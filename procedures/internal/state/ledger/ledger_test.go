package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEntriesLastUntilTheyAreForgotten(t *testing.T) {
	type work struct{ Step int }
	l := Ledger[work](filepath.Join(t.TempDir(), "not", "there"))
	if entries, err := l.Read(); len(entries) != 0 || err != nil {
		t.Fatalf("a new ledger has %v, %v", entries, err)
	}
	err := errors.Join(
		l.Put("disabled/a.smx", &work{100}), l.PutSynced("disabled/a.smx", &work{2}), l.Put("blank", nil),
		l.Put("gone", &work{}), l.Forget("gone"), l.Forget("never there"),
		os.WriteFile(l.path("half"), []byte(`{"Step":`), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := l.Read()
	if diff := cmp.Diff(map[string]*work{"disabled/a.smx": {2}, "blank": nil, "half": nil}, entries); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}
