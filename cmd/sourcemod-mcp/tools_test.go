package main

import (
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var update = flag.Bool("update", false, "rewrite the snapshots and the generated pages of the docs")

// maxTools keeps us usable in clients that allow few tools.
const maxTools = 64

// realRouter builds the product's router, and starts nothing.
func realRouter(t *testing.T) *procedures.App {
	t.Helper()
	app, err := procedures.Open(t.Context(), procedures.Config{File: filepath.Join(t.TempDir(), "config.json")},
		procedures.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Close() })
	return app
}

// listTools fails on a collision of names, and on anything that MCP clients refuse.
func listTools(t *testing.T, app *procedures.App) []*mcp.Tool {
	t.Helper()
	server, err := mcpbridge.NewServer(app.Router(), mcpOptions(app))
	if err != nil {
		t.Fatal(err)
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(router.WithCaller(context.Background(), app.Owner("test")), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools
}

func matchSnapshot(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		putFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s is stale (%v); if the change is meant, run `task generate`\n%s", path, err, diff)
	}
}

func TestToolSnapshots(t *testing.T) {
	t.Parallel()
	tools := listTools(t, realRouter(t))
	if len(tools) > maxTools {
		t.Errorf("there are %d tools, and the most is %d", len(tools), maxTools)
	}
	left, err := filepath.Glob(filepath.Join("testdata", "tools", "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range tools {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(tool); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("testdata", "tools", tool.Name+".json")
		matchSnapshot(t, path, text.String())
		left = slices.DeleteFunc(left, func(other string) bool { return other == path })
	}
	if len(left) > 0 {
		t.Errorf("these tools are gone, which breaks their users: %s", left)
	}
}

func TestInstructionsNameRealTools(t *testing.T) {
	t.Parallel()
	app := realRouter(t)
	tools := listTools(t, app)
	words := strings.FieldsFunc(app.Instructions(), func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') })
	for _, word := range words {
		if strings.Contains(word, "_") && !slices.ContainsFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == word }) {
			t.Errorf("the instructions name %s, which is no tool", word)
		}
	}
}
