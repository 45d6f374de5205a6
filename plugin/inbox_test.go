package plugin

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// nextAck answers the pings that come before it.
func (p pipedPlugin) nextAck() frame.Message {
	message := p.next()
	for ; message.Type == frame.Intent; message = p.next() {
		_, _ = p.Write(resultFrame(message.ID))
	}
	return message
}

func TestEventsAreAcknowledgedOnlyOnceHandled(t *testing.T) {
	withLink(t, pipeTokens, func(t *testing.T, link *Link) {
		p := connectPipe(t, link)
		_, _ = p.Write(eventFrames("b", 1, 2))
		synctest.Wait()

		offers := make(chan int, 10)
		go link.Events(t.Context(), func(_ context.Context, events []Event) error { //nolint:errcheck // ends with the test
			if offers <- len(events); len(offers) < 3 {
				return errors.New("the disk is full")
			}
			return nil
		})
		if ack := p.nextAck(); string(ack.Payload) != `{"boot":"b","seq":2}` || len(offers) != 3 || <-offers != 2 {
			t.Fatalf("got %s %s after %d offers", ack.Type, ack.Payload, len(offers))
		}

		// As if that ack was lost with the connection.
		_ = p.Close()
		synctest.Wait()
		p = connectPipe(t, link)
		_, _ = p.Write(eventFrames("b", 1, 2))
		if ack := p.nextAck(); string(ack.Payload) != `{"boot":"b","seq":2}` || len(offers) != 2 {
			t.Errorf("repeats got %s, and %d more offers", ack.Payload, len(offers)-2)
		}
		if err := link.Events(t.Context(), nil); err == nil {
			t.Error("a second reader was let in")
		}
	})
}

func TestInboxDropsRepeatsAndCountsGaps(t *testing.T) {
	b := newInbox()
	for _, m := range []frame.Message{
		{Boot: "a", Seq: 5, Lost: 2}, {Boot: "a", Seq: 6}, {Boot: "a", Seq: 5}, {Boot: "a", Seq: 9, Lost: 4},
		{Boot: "b", Seq: 1}, {Boot: "x; quit", Seq: 1}, {}, {},
	} {
		b.add(m)
	}
	var got []string
	for _, e := range b.oldest() {
		got = append(got, fmt.Sprintf("%s%d lost %d %s", e.Boot, e.Seq, e.Lost, e.Payload))
	}
	want := []string{"a5 lost 2 {}", "a6 lost 0 {}", "a9 lost 2 {}", "b1 lost 0 {}", "0 lost 1 {}", "0 lost 0 {}"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestInboxIsBounded(t *testing.T) {
	b := newInbox()
	for range maxInboxEvents + 7 {
		b.add(frame.Message{})
	}
	b.remove(maxInboxEvents)
	b.add(frame.Message{})
	if events := b.oldest(); len(events) != 1 || events[0].Lost != 7 {
		t.Errorf("got %+v", events)
	}
}

func TestEventsAreDatedByTheirAgeAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, now := newInbox(), time.Now()
		for _, age := range []int64{5000, 5010, 0} {
			b.add(frame.Message{AgeMs: age})
		}
		for i, want := range []time.Duration{5 * time.Second, 5 * time.Second, 0} {
			if age := now.Sub(b.oldest()[i].At); age != want {
				t.Errorf("event %d is %v old", i, age)
			}
		}
	})
}

func TestPollsAreQuickOnlyWhileSomeoneWatches(t *testing.T) {
	link := &Link{inbox: newInbox()}
	first, second := link.Watch(), link.Watch()
	first()
	first()
	watched := link.pollInterval()
	second()
	if idle := link.pollInterval(); watched != watchedPollInterval || idle != idlePollInterval {
		t.Errorf("polls come every %v while watched, and then every %v", watched, idle)
	}
}
