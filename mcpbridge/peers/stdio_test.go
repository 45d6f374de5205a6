package peers

import (
	"bufio"
	"context"
	"os"
	"sync"
	"testing"

	markserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// overPipes runs a server on a pair of the operating system's pipes, one call at a time.
func overPipes(name string, serve func(ctx context.Context, in, out *os.File) error) contender {
	return contender{name, func(b *testing.B) func(string) []byte {
		in, requests := pipe(b)
		replies, out := pipe(b)
		var serving sync.WaitGroup
		serving.Go(func() { _ = serve(b.Context(), in, out) })
		b.Cleanup(serving.Wait)
		lines := bufio.NewReader(replies)
		must(requests.WriteString(handshake))
		must(lines.ReadSlice('\n'))
		id := 0
		return func(input string) []byte {
			id++
			must(requests.Write(toolCall(id, input)))
			return must(lines.ReadSlice('\n'))
		}
	}}
}

func pipe(b *testing.B) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func BenchmarkStdioCall(b *testing.B) {
	race(b,
		overPipes("mcp-go", func(ctx context.Context, in, out *os.File) error {
			return markserver.NewStdioServer(markServer()).Listen(ctx, in, out)
		}),
		overPipes("bare-go-sdk", func(ctx context.Context, in, out *os.File) error {
			return bareServer().Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
		}),
		overPipes("ours", func(ctx context.Context, in, out *os.File) error {
			return transport.ServeStdio(ctx, ourRouter(), router.Caller{}, nil, in, out)
		}),
	)
}
