package events

import (
	"context"
	"database/sql"
	"runtime"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// BenchmarkRecording stores the same batches through a collector and as bare
// inserts into the same table, turn by turn, and reports the ratio of their rates.
func BenchmarkRecording(b *testing.B) {
	const size = 256
	h, bare := newHost(b, openStore(b), "default"), openStore(b)
	batch := make([]plugin.Event, size)
	for i := range batch {
		batch[i] = event("player_death", `{"victim_userid":2,"victim_name":"Ann","victim_steamid":"[U:1:7]",`+
			`"attacker_userid":3,"attacker_name":"Bob","attacker_steamid":"[U:1:8]","weapon":"scattergun"}`)
	}
	var (
		sent               int64
		ourTime, theirTime time.Duration
	)
	for b.Loop() {
		for i := range batch {
			sent++
			batch[i].Boot, batch[i].Seq = "a", sent
		}
		start := time.Now()
		h.give(batch...)
		middle := time.Now()
		h.check(bare.Update(context.Background(), func(tx *sql.Tx) error { return insertBare(tx, batch) }))
		ourTime, theirTime = ourTime+middle.Sub(start), theirTime+time.Since(middle)
	}

	var stored, last int64
	h.check(h.feed.db.Read.QueryRow(`SELECT count(*), max(id) FROM events`).Scan(&stored, &last))
	if stored != sent || last != sent {
		b.Fatalf("%d events stored, up to id %d, of %d", stored, last, sent)
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	runtime.KeepAlive(h)
	b.ReportMetric(float64(sent)/ourTime.Seconds(), "events/s")
	b.ReportMetric(float64(sent)/theirTime.Seconds(), "bare-inserts/s")
	b.ReportMetric(theirTime.Seconds()/ourTime.Seconds(), "x-bare-rate")
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "heap-MiB")
}

func insertBare(tx *sql.Tx, batch []plugin.Event) error {
	statement, err := tx.Prepare(insertEvent)
	if err != nil {
		return err
	}
	defer statement.Close()
	now := time.Now().UnixMilli()
	for _, e := range batch {
		if _, err := statement.Exec("default", e.Seq, now, now, e.Action, string(e.Payload)); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkHolders measures a store of a million events, as is done each time that it is nearly full.
func BenchmarkHolders(b *testing.B) {
	db := openStore(b)
	_, err := db.Write.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
		INSERT INTO events SELECT 'default', i, i, i, 'plugin_print', hex(zeroblob(60)) FROM n`)
	for err == nil && b.Loop() {
		_, err = Holders(b.Context(), db)
	}
	if err != nil {
		b.Fatal(err)
	}
}
