package audit

import (
	"context"
	"database/sql"
	"encoding/json"
)

const columns = `at, account_id, account, server, procedure, outcome, entry`

// A row is an entry as it is stored: its JSON, and the columns that it is found by.
type row struct {
	At        int64           `json:"at"`
	AccountID string          `json:"accountId"`
	Account   string          `json:"account"`
	Server    string          `json:"server"`
	Procedure string          `json:"procedure"`
	Outcome   Outcome         `json:"outcome"`
	Entry     json.RawMessage `json:"entry"`
}

func (l *Log) rowOf(ctx context.Context, e Entry) (*row, error) {
	e.KeyName = l.directory.KeyName(context.WithoutCancel(ctx), e.Device)
	e.Schedule = scheduleOf(ctx)
	encoded, err := json.Marshal(e)
	return &row{e.At.UnixMilli(), e.accountID, e.Account, e.Server, e.Procedure, e.Outcome, encoded}, err
}

// values returns those of columns.
func (r *row) values() []any {
	return []any{r.At, r.AccountID, r.Account, r.Server, r.Procedure, r.Outcome, string(r.Entry)}
}

// insert adds the row, if there is one, to the log.
func (r *row) insert(ctx context.Context, tx *sql.Tx) error {
	if r == nil {
		return nil
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO audit (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`, r.values()...)
	if err != nil || r.AccountID != "" {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM audit WHERE account_id = '' AND id <= (
			SELECT id FROM audit WHERE account_id = '' ORDER BY id DESC LIMIT 1 OFFSET ?)`, maxAnonymousEntries)
	return err
}
