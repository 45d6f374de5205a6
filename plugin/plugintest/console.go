package plugintest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// transcriptBytes is how much of a console's latest output is always kept.
const transcriptBytes = 4 << 20

var errExited = errors.New("the server has exited")

// A console drives a server process through its standard input and output.
// Nothing there marks the end of a reply, so each command is sent between two
// echoed markers.
type console struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *transcript
	exited  chan struct{}

	turn    chan struct{} // held from sending a command until its reply is complete
	replies chan string   // holds the reply of the command that has the turn
}

// The markers are echoed as two words, and the quotes keep a server that
// repeats its input from printing them early.
const (
	beginCommand = "echo \"plugintest\" begin\n"
	endCommand   = "echo \"plugintest\" end\n"
	beginMarker  = "plugintest begin"
	endMarker    = "plugintest end"
)

func startConsole(process *exec.Cmd, output *transcript) (*console, error) {
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	printed, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	process.Stderr = process.Stdout
	if err := process.Start(); err != nil {
		return nil, err
	}
	c := &console{
		process: process, input: input, output: output, exited: make(chan struct{}),
		turn: make(chan struct{}, 1), replies: make(chan string, 1),
	}
	go func() {
		defer close(c.exited)
		c.read(printed)
		if err := process.Wait(); err != nil {
			output.add(fmt.Sprintf("[the server ended: %v]\n", err))
		}
	}()
	return c, nil
}

// run returns what line printed. If ctx ends first, the reply is discarded
// when it comes.
func (c *console) run(ctx context.Context, line string) (string, error) {
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	type result struct {
		reply string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() { <-c.turn }()
		reply, err := c.exchange(line)
		done <- result{reply, err}
	}()
	select {
	case r := <-done:
		return r.reply, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *console) exchange(line string) (string, error) {
	if _, err := io.WriteString(c.input, beginCommand+line+"\n"+endCommand); err != nil {
		return "", errExited
	}
	select {
	case reply := <-c.replies:
		return reply, nil
	case <-c.exited:
	}
	select {
	case reply := <-c.replies: // `quit` is answered just before the exit
		return reply, nil
	default:
		return "", errExited
	}
}

func (c *console) read(printed io.Reader) {
	var reply *strings.Builder
	for lines := bufio.NewReader(printed); ; {
		line, err := lines.ReadString('\n')
		text, marker := cutMarker(line)
		c.output.add(text)
		if reply != nil {
			reply.WriteString(text)
		}
		switch {
		case err != nil:
			return
		case marker == beginMarker:
			reply = new(strings.Builder)
		case marker == endMarker && reply != nil:
			c.replies <- reply.String()
			reply = nil
		}
	}
}

// cutMarker splits a marker off a line. Text that lacked its own newline can
// stand before it.
func cutMarker(line string) (text, marker string) {
	for _, marker := range []string{beginMarker, endMarker} {
		if text, ok := strings.CutSuffix(strings.TrimRight(line, " \r\n"), marker); ok {
			return text, marker
		}
	}
	return line, ""
}

func (c *console) kill() {
	_ = c.process.Process.Kill() // fails only if it has exited already
	<-c.exited
}

// A transcript is what a server has printed, across its restarts.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) add(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text...)
	if len(t.text) > 2*transcriptBytes {
		t.text = append(t.text[:0], t.text[len(t.text)-transcriptBytes:]...)
	}
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
