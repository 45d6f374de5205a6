package server

import (
	"context"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

const ListDoc = "List the game servers by the names that other tools take as server. " +
	"With several, a query that names none goes to default, and a change that names none is refused."

type serversListInput struct{}

type List struct {
	Count   int       `json:"count"`
	Servers []Summary `json:"servers"`
}

type Summary struct {
	Name      string         `json:"name"`
	Connected bool           `json:"connected" jsonschema_description:"It answered within a second. If not, ask bridge_status."`
	Carrier   plugin.Carrier `json:"carrier"`
	HasFiles  bool           `json:"hasFiles" jsonschema_description:"Its folders are configured. Without them, the tools for files, compiling, scripts and error logs are not available."`
}

// Fleet has the handler that is about all servers.
type Fleet struct{ Servers *game.Fleet }

func (f Fleet) List(ctx context.Context, _ serversListInput) (List, error) {
	servers := f.Servers.Visible(ctx)
	summaries := make([]Summary, len(servers))
	var asking sync.WaitGroup
	for i, s := range servers {
		asking.Go(func() {
			via := game.Glance(ctx, s.Link).Via
			summaries[i] = Summary{Name: s.Name, Connected: via != plugin.ViaNone, Carrier: via, HasFiles: s.Paths.Local()}
		})
	}
	asking.Wait()
	return List{Count: len(summaries), Servers: summaries}, nil
}
