package schedules

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// keptRuns is how many runs of each schedule the store remembers.
const keptRuns = 20

// A schedule is deleted with its key or account, but a key that expires keeps its row.
const (
	deleteExpired = `DELETE FROM schedules WHERE key_id IN (SELECT id FROM api_keys WHERE expires_at <= ?)`
	selectLive    = `
		SELECT s.id, s.name, s.cron, s.timezone, s.call, s.next_at, s.missed, s.missed_at, s.device, a.id, a.name, coalesce(k.name, '')
		FROM schedules s JOIN accounts a ON a.id = s.account_id LEFT JOIN api_keys k ON k.id = s.key_id
		WHERE (k.expires_at IS NULL OR k.expires_at > ?) AND `
)

// A querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func find(ctx context.Context, db querier, now time.Time, condition string, args ...any) (found []Schedule, _ error) {
	rows, err := db.QueryContext(ctx, selectLive+condition+` ORDER BY s.name`, append([]any{now.UnixMilli()}, args...)...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		s, err := scanSchedule(rows)
		if err != nil {
			return nil, fmt.Errorf("reading the schedule %q: %w", s.Name, err)
		}
		found = append(found, s)
	}
	return found, rows.Err()
}

func named(ctx context.Context, db querier, now time.Time, name string) (_ Schedule, found bool, _ error) {
	all, err := find(ctx, db, now, `s.name = ?`, name)
	if len(all) == 0 {
		return Schedule{}, false, err
	}
	return all[0], true, err
}

func scanSchedule(row *sql.Rows) (s Schedule, err error) {
	var (
		call             []byte
		nextAt, missedAt int64
	)
	err = row.Scan(&s.id, &s.Name, &s.Cron, &s.Timezone, &call, &nextAt, &s.Missed, &missedAt, &s.Device, &s.AccountID, &s.Account, &s.KeyName)
	if err != nil {
		return s, err
	}
	if s.timetable, err = ParseTimetable(s.Cron, s.Timezone); err != nil {
		return s, err
	}
	if s.NextRun = s.timeOf(nextAt); s.Missed > 0 {
		s.LastMissed = s.timeOf(missedAt)
	}
	return s, json.Unmarshal(call, &s.Call)
}

func (s Schedule) timeOf(millis int64) time.Time { return time.UnixMilli(millis).In(s.timetable.zone) }

func (s Schedule) insert(ctx context.Context, tx *sql.Tx, by router.Caller) error {
	call, err := json.Marshal(s.Call)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO schedules (name, cron, timezone, call, next_at, account_id, device, key_id) VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`,
		s.Name, s.Cron, s.Timezone, string(call), s.NextRun.UnixMilli(), by.ID, by.Device, access.KeyID(by))
	return err
}

func (s Schedule) delete(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM schedules WHERE id = ?`, s.id)
	return err
}

func (s Schedule) saveTimes(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE schedules SET next_at = ?, missed = ?, missed_at = ? WHERE id = ?`,
		s.NextRun.UnixMilli(), s.Missed, s.LastMissed.UnixMilli(), s.id)
	return err
}

func (s Schedule) addRun(ctx context.Context, tx *sql.Tx, run Run) (id int64, err error) {
	err = tx.QueryRowContext(ctx, `INSERT INTO schedule_runs (schedule_id, at, outcome, reason) VALUES (?, ?, ?, ?) RETURNING id`,
		s.id, run.At.UnixMilli(), run.Outcome, run.Reason).Scan(&id)
	if err != nil {
		return 0, err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM schedule_runs WHERE id IN (SELECT id FROM schedule_runs WHERE schedule_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`, s.id, keptRuns)
	return id, err
}

func (s Schedule) storedRuns(ctx context.Context, db querier, limit int) (runs []Run, _ error) {
	rows, err := db.QueryContext(ctx, `SELECT id, at, outcome, reason FROM schedule_runs WHERE schedule_id = ? ORDER BY id DESC LIMIT ?`, s.id, limit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var run Run
		var at int64
		if err := rows.Scan(&run.id, &at, &run.Outcome, &run.Reason); err != nil {
			return nil, err
		}
		run.At = s.timeOf(at)
		runs = append(runs, run)
	}
	return runs, rows.Err()
}
