package frame

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func TestFramesArriveSplitAndJoined(t *testing.T) {
	stream := Append(Append(nil, []byte(`{"type":"event","action":"é","unknown":1}`)), []byte("{\"type\":\"result\",\"payload\":\"a\xc3\"}"))
	for _, in := range []io.Reader{bytes.NewReader(stream), iotest.OneByteReader(bytes.NewReader(stream))} {
		first, err1 := Read(in, MaxBytes)
		second, err2 := Read(in, MaxBytes)
		if first.Action != "é" || string(second.Payload) != "\"a\uFFFD\"" || errors.Join(err1, err2) != nil {
			t.Errorf("got %+v, %+v, %v, %v", first, second, err1, err2)
		}
	}
}

func TestAClaimedLengthAllocatesNothing(t *testing.T) {
	for header, want := range map[string]string{"\xff\xff\xff\xff": "limit of 8388608", "\x00\x80\x00\x00": "unexpected EOF"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(strings.NewReader(header+"{"), MaxBytes)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || spent > 1<<20 {
			t.Errorf("%q: %v, after allocating %d bytes", header, err, spent)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(Notice(Hello, Greeting{Protocol: Protocol}))
	f.Add(Append(nil, []byte("{\"type\":\"event\",\"payload\":{\"name\":\"<\xc3\"},\"seq\":1}")))
	f.Add(Append(nil, []byte("null")))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, stream []byte) {
		message, err := Read(bytes.NewReader(stream), MaxBytes)
		if err != nil {
			return
		}
		body, err := Marshal(message)
		again, _ := Read(bytes.NewReader(Append(nil, body)), MaxBytes)
		if err != nil || !utf8.Valid(body) || again.Type == "" || again.ID != message.ID || again.Seq != message.Seq {
			t.Fatalf("%+v came back as %+v, %v", message, again, err)
		}
	})
}
