package procedures

import (
	"context"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const serversListDoc = "List the game servers by the names that other tools take as server. " +
	"With several, a query that names none goes to default, and a change that names none is refused."

// glanceTime keeps a dead server from holding up a result that does not need it.
const glanceTime = time.Second

type serversListInput struct{}

type serverList struct {
	Count   int             `json:"count"`
	Servers []serverSummary `json:"servers"`
}

type serverSummary struct {
	Name      string         `json:"name"`
	Connected bool           `json:"connected" jsonschema_description:"It answered within a second. If not, ask bridge_status."`
	Carrier   plugin.Carrier `json:"carrier"`
	HasFiles  bool           `json:"hasFiles" jsonschema_description:"Its folders are on this machine. Without them, the tools for files, compiling, scripts and error logs are not available."`
}

func (f *fleet) list(ctx context.Context, _ serversListInput) (serverList, error) {
	servers := f.visible(ctx)
	summaries := make([]serverSummary, len(servers))
	var asking sync.WaitGroup
	for i, s := range servers {
		asking.Go(func() {
			via := s.glance(ctx).Via
			summaries[i] = serverSummary{Name: s.name, Connected: via != plugin.ViaNone, Carrier: via, HasFiles: s.paths.local()}
		})
	}
	asking.Wait()
	return serverList{Count: len(summaries), Servers: summaries}, nil
}

// glance is the link's status as far as it can be had within glanceTime.
func (s *gameServer) glance(ctx context.Context) plugin.Status {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	return s.link.Status(ctx)
}
