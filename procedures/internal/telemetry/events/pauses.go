package events

import (
	"context"
	"database/sql"
	"time"
)

// The switches that can be off. Their values are stored.
const (
	recordingSwitch = "recording"
	captureSwitch   = "capture"
)

// A Pause is a time in which a switch was off.
type Pause struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to,omitzero" jsonschema_description:"Absent while it lasts."`
	AfterID int64     `json:"afterId" jsonschema_description:"The last event before it."`
}

func (p Pause) overlaps(from, to time.Time) bool {
	return p.From.Before(to) && (p.To.IsZero() || p.To.After(from))
}

// notePauses begins or ends a pause for each switch that differs between two states.
func (f *Feed) notePauses(ctx context.Context, tx *sql.Tx, before, after State) error {
	for _, s := range []struct {
		name    string
		was, is bool
	}{{recordingSwitch, before.Recording, after.Recording}, {captureSwitch, before.Capturing, after.Capturing}} {
		var err error
		switch now := time.Now().UnixMilli(); {
		case s.was && !s.is:
			_, err = tx.ExecContext(ctx, `INSERT INTO pauses VALUES (?, ?, ?, ?, NULL)`, f.server, s.name, before.LastID, now)
		case s.is && !s.was:
			_, err = tx.ExecContext(ctx, `UPDATE pauses SET to_at = ? WHERE server = ? AND switch = ? AND to_at IS NULL`, now, f.server, s.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RecordingPauses returns when recording was off between two times, oldest first. A zero time is no bound.
func (f *Feed) RecordingPauses(ctx context.Context, since, until time.Time) ([]Pause, error) {
	return f.pauses(ctx, recordingSwitch, since, until)
}

func (f *Feed) pauses(ctx context.Context, name string, since, until time.Time) ([]Pause, error) {
	rows, err := f.db.Read.QueryContext(ctx, `
		SELECT after_id, from_at, to_at FROM pauses
		WHERE server = ? AND switch = ? AND (to_at IS NULL OR to_at >= ?) AND (? OR from_at <= ?) ORDER BY from_at`,
		f.server, name, since.UnixMilli(), until.IsZero(), until.UnixMilli())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var pauses []Pause
	for rows.Next() {
		var (
			p    Pause
			from int64
			to   sql.NullInt64
		)
		if err := rows.Scan(&p.AfterID, &from, &to); err != nil {
			return nil, err
		}
		if p.From = time.UnixMilli(from).UTC(); to.Valid {
			p.To = time.UnixMilli(to.Int64).UTC()
		}
		pauses = append(pauses, p)
	}
	return pauses, rows.Err()
}
