package events

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// trendPoints is about as many as a chart can show.
const trendPoints = 120

// Point is one step of a trend.
type Point struct {
	At      time.Time `json:"at" jsonschema_description:"When the step starts."`
	Players *int      `json:"players,omitempty" jsonschema_description:"The most humans seen. Absent where the game was not reached."`
	Errors  *int      `json:"errors,omitempty" jsonschema_description:"Absent where capture was off and none was counted."`

	// Each is that of the step's worst minute, and absent where no frame was timed.
	FrameP50Ms *float64 `json:"frameP50Ms,omitempty"`
	FrameP99Ms *float64 `json:"frameP99Ms,omitempty"`
	FrameMaxMs *float64 `json:"frameMaxMs,omitempty"`

	Hitches *int `json:"hitches,omitempty"`
}

func minuteOf(at time.Time) int64 { return at.Unix() / 60 }

// Trend returns a point for each step of the period that ends now, oldest first.
func (f *Feed) Trend(ctx context.Context, period time.Duration) (points []Point, step time.Duration, err error) {
	minutes := int64(period.Minutes())
	width := (minutes + trendPoints - 1) / trendPoints
	last := minuteOf(time.Now()) / width
	first := last - minutes/width + 1
	for n := first; n <= last; n++ {
		points = append(points, Point{At: time.Unix(n*width*60, 0).UTC()})
	}
	pauses, err := f.pauses(ctx, captureSwitch, points[0].At, time.Time{})
	if err != nil {
		return nil, 0, err
	}
	rows, err := f.db.Read.QueryContext(ctx, `
		SELECT minute / ?1, max(players), sum(errors), max(frame_p50_ms), max(frame_p99_ms), max(frame_max_ms), sum(hitches) FROM trends
		WHERE server = ?2 AND minute >= ?3 AND minute < ?4 GROUP BY 1`, width, f.server, first*width, (last+1)*width)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var (
			n     int64
			point Point
		)
		if err := rows.Scan(&n, &point.Players, &point.Errors, &point.FrameP50Ms, &point.FrameP99Ms, &point.FrameMaxMs, &point.Hitches); err != nil {
			return nil, 0, err
		}
		point.At = points[n-first].At
		points[n-first] = point
	}
	step = time.Duration(width) * time.Minute
	for i := range points {
		points[i].settleErrors(step, pauses)
	}
	return points, step, rows.Err()
}

// settleErrors says that a step had no errors only if they were captured throughout.
func (p *Point) settleErrors(step time.Duration, pauses []Pause) {
	if p.Errors != nil && *p.Errors > 0 {
		return
	}
	p.Errors = new(0)
	if slices.ContainsFunc(pauses, func(pause Pause) bool { return pause.overlaps(p.At, p.At.Add(step)) }) {
		p.Errors = nil
	}
}

func (f *Feed) countPlayers(ctx context.Context, players int) error {
	_, err := f.db.Write.ExecContext(ctx, `
		INSERT INTO trends (server, minute, players) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET players = excluded.players`, f.server, minuteOf(time.Now()), players)
	return err
}

func (f *Feed) countErrors(ctx context.Context, tx *sql.Tx, events []Event) error {
	byMinute := map[int64]int{}
	for _, e := range events {
		if e.errors > 0 {
			byMinute[minuteOf(e.At)] += e.errors
		}
	}
	for minute, count := range byMinute {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO trends (server, minute, errors) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET errors = errors + excluded.errors`, f.server, minute, count)
		if err != nil {
			return err
		}
	}
	return nil
}
