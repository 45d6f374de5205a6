package group

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

const (
	// loopbackName is the file that says where a leader without a Unix socket listens.
	loopbackName = "loopback.json"
	// tokenPatience is how long a leader waits for a follower's token.
	tokenPatience = 5 * time.Second
)

// A loopback is a TCP port, which any user of the machine can reach. So each
// side first sends a token from the private folder: the follower's keeps others
// from making calls, and the leader's keeps calls from whoever has taken the
// port of a leader that crashed.
type loopback struct {
	Address       string `json:"address"`
	FollowerToken string `json:"followerToken"`
	LeaderToken   string `json:"leaderToken"`
}

func listenOnLoopback(ctx context.Context, dir string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := loopback{Address: listener.Addr().String(), FollowerToken: rand.Text(), LeaderToken: rand.Text()}
	text, _ := json.Marshal(l) // Strings always encode.
	if err := os.WriteFile(filepath.Join(dir, loopbackName), text, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return loopbackListener{listener, l}, nil
}

type loopbackListener struct {
	net.Listener
	loopback
}

// trusts reports whether a new connection is a follower's. On a Unix socket it can be nobody else's.
func trusts(listener net.Listener, conn net.Conn) bool {
	l, open := listener.(loopbackListener)
	if !open {
		return true
	}
	_ = conn.SetReadDeadline(time.Now().Add(tokenPatience))
	if expectToken(conn, l.FollowerToken) != nil {
		return false
	}
	_, err := io.WriteString(conn, l.LeaderToken)
	return err == nil
}

func connectOnLoopback(ctx context.Context, dir string) (net.Conn, error) {
	text, err := os.ReadFile(filepath.Join(dir, loopbackName))
	if err != nil {
		return nil, err
	}
	var l loopback
	if err := json.Unmarshal(text, &l); err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.Address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err = io.WriteString(conn, l.FollowerToken); err == nil {
		err = expectToken(watchedConn{conn}, l.LeaderToken)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

var errWrongToken = errors.New("the other side does not know the token")

func expectToken(r io.Reader, token string) error {
	got := make([]byte, len(token))
	if _, err := io.ReadFull(r, got); err != nil {
		return err
	}
	if subtle.ConstantTimeCompare(got, []byte(token)) != 1 {
		return errWrongToken
	}
	return nil
}
