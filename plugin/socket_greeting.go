package plugin

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"os"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	greetingTimeout  = 5 * time.Second
	maxGreetingBytes = 4096
	// olderSilence is how long a client says nothing before it is taken for the
	// older plugin, which never speaks first unless it has an event.
	olderSilence = 500 * time.Millisecond
)

// greet finds out who has connected, and returns why they must not be served.
func (p *peer) greet(tokens Tokens) *Problem {
	from, _, _ := net.SplitHostPort(p.conn.RemoteAddr().String())
	if !tokens.isSet() {
		if !net.ParseIP(from).IsLoopback() {
			p.refuse("without tokens only loopback is served")
			return new(problemNotLoopback(from))
		}
		if p.staysSilent() {
			p.older = true
			return nil
		}
	}

	_ = p.conn.SetReadDeadline(time.Now().Add(greetingTimeout))
	first, err := frame.Read(p.in, maxGreetingBytes)
	switch {
	case err != nil && !errors.Is(err, os.ErrDeadlineExceeded):
		p.close(err) // a port scan, or no plugin at all: nothing for a user to mend
		return nil
	case first.Type == frame.Hello:
		return p.checkHello(first, tokens, from)
	case err == nil && !tokens.isSet():
		p.older, p.early = true, &first
		return nil
	default:
		return new(problemNoGreeting(from))
	}
}

func (p *peer) staysSilent() bool {
	_ = p.conn.SetReadDeadline(time.Now().Add(olderSilence))
	_, err := p.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func (p *peer) checkHello(message frame.Message, tokens Tokens, from string) *Problem {
	var hello frame.Greeting
	err := json.Unmarshal(message.Payload, &hello)
	if err != nil || subtle.ConstantTimeCompare([]byte(hello.Token), []byte(tokens.Plugin)) != 1 {
		p.refuse("the plugin token does not match the config's socket.pluginToken")
		return new(problemWrongToken(from))
	}
	if hello.Protocol != frame.Protocol {
		problem := problemProtocol(hello.Protocol)
		p.refuse(problem.asError().Error())
		return &problem
	}
	return nil
}

func (p *peer) welcome(tokens Tokens) bool {
	return p.older || p.write(frame.Notice(frame.Welcome, frame.Greeting{Protocol: frame.Protocol, Token: tokens.Server, Connection: p.name})) == nil
}

func (p *peer) refuse(reason string) {
	if !p.older {
		_ = p.write(frame.Notice(frame.Refused, frame.Greeting{Error: reason}))
	}
}
