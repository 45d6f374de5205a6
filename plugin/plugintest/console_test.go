package plugintest

import (
	"slices"
	"strings"
	"testing"
)

func TestConsoleRepliesAreWhatLiesBetweenMarkers(t *testing.T) {
	t.Parallel()
	c := &console{output: new(transcript), replies: make(chan string, 3)}
	c.read(strings.NewReader("a timer\n" +
		"plugintest begin \none\ntwo\nplugintest end \n" +
		"half a lineplugintest begin \r\nplugintest end \r\n" +
		"plugintest begin \nno newlineplugintest end \n" +
		"plugintest begin \ncut short by a crash"))
	close(c.replies)

	var replies []string
	for reply := range c.replies {
		replies = append(replies, reply)
	}
	if want := []string{"one\ntwo\n", "", "no newline"}; !slices.Equal(replies, want) {
		t.Errorf("replies are %q, want %q", replies, want)
	}
	if got, want := c.output.String(), "a timer\none\ntwo\nhalf a lineno newlinecut short by a crash"; got != want {
		t.Errorf("the transcript is %q, want %q", got, want)
	}
}

func TestTranscriptKeepsItsEnd(t *testing.T) {
	t.Parallel()
	var output transcript
	output.add(strings.Repeat("a", 2*transcriptBytes))
	output.add("end")
	if got := output.String(); len(got) != transcriptBytes || !strings.HasSuffix(got, "aend") {
		t.Errorf("kept %d bytes, ending in %q", len(got), got[len(got)-4:])
	}
}
