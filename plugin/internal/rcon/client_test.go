package rcon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcontest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t *testing.T, run func(string) string) *rcontest.Server {
	server, err := rcontest.Listen("right", run)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func connect(t *testing.T, address, password string) *rcon.Client {
	client := rcon.NewClient(address, password)
	t.Cleanup(client.Disconnect)
	return client
}

// script accepts one connection, and leaves the rest to play.
func script(t *testing.T, play func(net.Conn)) *rcon.Client {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var server sync.WaitGroup
	t.Cleanup(server.Wait)
	server.Go(func() {
		defer listener.Close()
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			play(conn)
		}
	})
	return connect(t, listener.Addr().String(), "right")
}

func nextID(conn net.Conn) int32 {
	packet, _ := rcon.ReadPacket(conn)
	return packet.ID
}

func admit(conn net.Conn) {
	id := nextID(conn)
	_, _ = conn.Write(rcon.Packet{ID: id, Type: rcon.TypeAuthResponse}.Append(rcon.Packet{ID: id}.Append(nil)))
}

func wantReplies(t *testing.T, client *rcon.Client, commands []string, want ...string) {
	t.Helper()
	if replies, err := client.Exec(t.Context(), commands...); err != nil || !slices.Equal(replies, want) {
		t.Errorf("%q got %q, %v", commands, replies, err)
	}
}

func TestAReplyInThreePackets(t *testing.T) {
	for _, writeSize := range []int{1, 1 << 20} {
		client := script(t, func(conn net.Conn) {
			reply := func(packets ...rcon.Packet) {
				var stream []byte
				for _, packet := range packets {
					stream = packet.Append(stream)
				}
				for part := range slices.Chunk(stream, writeSize) {
					_, _ = conn.Write(part)
				}
			}
			admit(conn)
			list, listEnd := nextID(conn), nextID(conn)
			reply(rcon.Packet{ID: list, Body: []byte("caf\xc3")}, rcon.Packet{ID: list, Body: []byte("\xa9 au")},
				rcon.Packet{ID: list, Body: []byte(" lait")}, rcon.Packet{ID: listEnd})
			echo, echoEnd := nextID(conn), nextID(conn)
			reply(rcon.Packet{ID: echo, Body: []byte("x")}, rcon.Packet{ID: listEnd, Body: []byte{0, 1, 0, 0}}, rcon.Packet{ID: echoEnd})
		})
		wantReplies(t, client, []string{"cvarlist"}, "café au lait")
		wantReplies(t, client, []string{"echo x"}, "x")
	}
}

func TestCallsShareOneConnection(t *testing.T) {
	server := listen(t, func(command string) string { return strings.Repeat(command, 3000) })
	client := connect(t, server.Address(), "right")
	wantReplies(t, client, []string{"a", "", "é"}, strings.Repeat("a", 3000), "", strings.Repeat("é", 3000))
	if trips := server.RoundTrips(); trips != 1 {
		t.Errorf("three commands took %d round trips", trips)
	}
	var callers sync.WaitGroup
	for i := range 50 {
		callers.Go(func() { wantReplies(t, client, []string{fmt.Sprint(i)}, strings.Repeat(fmt.Sprint(i), 3000)) })
	}
	callers.Wait()
}

func TestADroppedConnectionIsNotReplayed(t *testing.T) {
	ran := make(chan string, 10)
	servers := make(chan *rcontest.Server, 1)
	server := listen(t, func(command string) string {
		if ran <- command; command == "changelevel" {
			(<-servers).Drop()
		}
		return "done"
	})
	servers <- server
	client := connect(t, server.Address(), "right")
	if _, err := client.Exec(t.Context(), "changelevel"); !errors.Is(err, rcon.ErrNoReply) {
		t.Errorf("got %v", err)
	}
	wantReplies(t, client, []string{"status"}, "done")
	if len(ran) != 2 {
		t.Errorf("%d commands ran", len(ran))
	}
}

func TestALateReplyGoesToNoOtherCall(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	resume := make(chan struct{})
	server := listen(t, func(command string) string {
		giveUp()
		<-resume
		return command
	})
	client := connect(t, server.Address(), "right")
	if _, err := client.Exec(ctx, "slow"); !errors.Is(err, rcon.ErrNoReply) {
		t.Errorf("got %v", err)
	}
	close(resume)
	wantReplies(t, client, []string{"next"}, "next")
}

func TestAWrongPasswordIsRetriedOnlyWhenAsked(t *testing.T) {
	server := listen(t, strings.ToUpper)
	client := connect(t, server.Address(), "wrong")
	for attempts := 1; attempts <= 2; attempts++ {
		var callers sync.WaitGroup
		for range 11 {
			callers.Go(func() {
				if _, err := client.Exec(t.Context(), "status"); !errors.Is(err, rcon.ErrPassword) {
					t.Errorf("got %v", err)
				}
			})
		}
		callers.Wait()
		if server.Refusals() != attempts || client.Retry() == 0 {
			t.Fatalf("%d attempts, want %d and no retry so soon", server.Refusals(), attempts)
		}
		if client.Age(); client.Retry() != 0 {
			t.Fatal("the retry was refused")
		}
	}

	server.Close()
	mended, err := rcontest.ListenAt(server.Address(), "wrong", strings.ToUpper)
	if err != nil {
		t.Fatal(err)
	}
	defer mended.Close()
	wantReplies(t, client, []string{"status"}, "STATUS")
}

// A frozen server counts each password that waits for it once it wakes.
func TestASilentServerGetsThePasswordOnce(t *testing.T) {
	asked, wake := make(chan struct{}), make(chan struct{})
	client := script(t, func(conn net.Conn) {
		nextID(conn)
		close(asked)
		<-wake
		_, _ = conn.Write(rcon.Packet{ID: rcon.RefusedID, Type: rcon.TypeAuthResponse}.Append(nil))
	})
	for i := range 7 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		_, err := client.Exec(ctx, "status")
		cancel()
		if <-asked; i > 0 && !errors.Is(err, rcon.ErrSilent) {
			t.Errorf("got %v", err)
		}
	}
	close(wake)
	if _, err := client.Exec(t.Context(), "status"); !errors.Is(err, rcon.ErrPassword) {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatHangsUp(t *testing.T) {
	if _, err := script(t, func(conn net.Conn) { nextID(conn) }).Exec(t.Context(), "status"); !errors.Is(err, rcon.ErrHungUp) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessReplyIsRefusedByName(t *testing.T) {
	server := listen(t, func(string) string { return strings.Repeat("x", rcon.MaxReplyBytes+1) })
	if _, err := connect(t, server.Address(), "right").Exec(t.Context(), "x"); !errors.Is(err, rcon.ErrNoReply) || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzReadPacket(f *testing.F) {
	f.Add(rcon.Packet{ID: -1, Type: rcon.TypeAuthResponse}.Append(nil))
	f.Add(rcon.Packet{ID: 7, Body: []byte("caf\xc3")}.Append(nil))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Add([]byte("\x09\x00\x00\x00123456789"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		packet, err := rcon.ReadPacket(bytes.NewReader(stream))
		if again := packet.Append(nil); err == nil && !bytes.HasPrefix(stream, again[:len(again)-2]) {
			t.Fatalf("%+v is not what was sent", packet)
		}
	})
}
