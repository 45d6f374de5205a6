package plugins

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const SearchAPIDoc = "Search the SourcePawn includes of the server and the workspaces for natives, stocks, forwards, methodmap members, enums and defines, or find where a plugin defines a name. " +
	"Call it instead of guessing a name or signature. The best match comes first, with its signature, doc comment, any deprecation, and the include to name." + brief.Advice

type searchAPIInput struct {
	game.Target
	Query string `json:"query" validate:"required,max=200" jsonschema_description:"A name, a part of one, or a few words: GetClientName, ArrayList., respawn player."`
	Kind  string `json:"kind,omitempty" validate:"omitempty,oneof=native stock forward function methodmap method property struct field enum constant variable typedef define"`
	Limit int    `json:"limit,omitempty" default:"10" validate:"min=1,max=50"`
	brief.Option
}

type APIMatches struct {
	Count   int               `json:"count"`
	Results []apiindex.Symbol `json:"results"`
	More    bool              `json:"more,omitempty"`
	brief.Result
}

func (t Tools) SearchAPI(ctx context.Context, in searchAPIInput) (APIMatches, error) {
	found := t.api.Search(ctx, in.Query, in.Kind, in.Limit)
	if found.Indexed == 0 && len(found.Symbols) == 0 {
		return APIMatches{}, router.Errorf(router.PreconditionFailed,
			"this server has no includes in scripting/include: set paths.gameRoot in the config, or copy that folder from a SourceMod package")
	}
	return APIMatches{Count: len(found.Symbols), Results: found.Symbols, More: found.More}, nil
}
