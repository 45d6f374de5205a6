package events

import (
	"context"
	"database/sql"
	"fmt"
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

// BenchmarkIndex records batches of chat and deaths among changing players, and
// reports what indexing each batch takes, beside what recording it did.
func BenchmarkIndex(b *testing.B) {
	const size = 20_000
	h := newHost(b, openStore(b), "default")
	var recording, indexing time.Duration
	for n := 0; b.Loop(); n += size {
		batch := make([]plugin.Event, size)
		for i := range batch {
			victim, attacker := (n+i)/300+i%23+1, (n+i)/300+i%19+1
			batch[i] = event("player_death", fmt.Sprintf(`{"victim_userid":2,"victim_name":"Scout %[1]x","victim_steamid":"[U:1:%[1]d]",`+
				`"attacker_userid":3,"attacker_name":"Heavy %[2]x","attacker_steamid":"[U:1:%[2]d]","weapon":"scattergun"}`, victim, attacker))
			if i%4 == 0 {
				batch[i] = said(fmt.Sprintf("Scout %x", victim), fmt.Sprintf("[U:1:%d]", victim), fmt.Sprint("push the cart, ", i, " to go"))
			}
		}
		start := time.Now()
		h.give(batch...)
		middle := time.Now()
		h.index()
		recording, indexing = recording+middle.Sub(start), indexing+time.Since(middle)
	}
	count := float64(h.scalar(`SELECT count(*) FROM events`))
	b.ReportMetric(float64(recording.Microseconds())/count, "µs-to-record")
	b.ReportMetric(float64(indexing.Microseconds())/count, "µs-to-index")
	b.ReportMetric(float64(h.scalar(`SELECT sum(length(places)) FROM search_terms`))/count, "index-B/event")
}
