package store

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"
)

func TestAKeptStatementCanRunInsideItsOwnRows(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const query = `SELECT ?1 UNION ALL SELECT ?1 + 1`
	var got []int
	err = db.Update(t.Context(), func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(t.Context(), query, 1)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var outer, inner, other int
			if err := rows.Scan(&outer); err != nil {
				return err
			}
			for i := range maxKeptStatements + 1 { // which pushes out all that are idle
				if err := tx.QueryRowContext(t.Context(), fmt.Sprint("SELECT ", i)).Scan(&other); err != nil {
					return err
				}
			}
			if err := tx.QueryRowContext(t.Context(), query, outer*10).Scan(&inner); err != nil {
				return err
			}
			got = append(got, outer, inner)
		}
		return rows.Err()
	})
	if want := []int{1, 10, 2, 20}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
