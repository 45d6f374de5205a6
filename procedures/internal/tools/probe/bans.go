package probe

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
)

// checkBanList reads the list as the tools do. It bans nobody, since other plugins would act on that.
func (r trial) checkBanList(ctx context.Context) Finding {
	list, err := moderation.ReadIDBans(ctx, r.link)
	if err != nil {
		return unanswered("listid", err)
	}
	readable := 0
	for _, ban := range list.Bans {
		if _, ok := steamid.Parse(ban.Target); ok {
			readable++
		}
	}
	switch sound := list.Doubt == nil && readable == len(list.Bans); {
	case sound && readable == 0:
		return skipped("The heading is right, but nobody is banned, so no row could be read.")
	case sound:
		return passed("Each row can be read, %d in all.", readable)
	}
	output, _ := r.link.Console(ctx, "listid") // only for its shape
	if output.Truncated && readable > 0 {
		return passed("The first %d rows can be read, and the reply says that the rest was cut.", readable)
	}
	return failed(output.Text, "Its heading or some of its rows cannot be read; %d can.", readable)
}
