package accounts

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type ProcedureInfo struct {
	Path         string      `json:"path"`
	Kind         router.Kind `json:"kind" validate:"oneof=query mutation subscription"`
	Description  string      `json:"description"`
	Tool         bool        `json:"tool" jsonschema_description:"Agents can call it too."`
	InputSchema  router.JSON `json:"inputSchema"`
	OutputSchema router.JSON `json:"outputSchema"`
}

type Catalogue struct {
	Procedures []ProcedureInfo `json:"procedures"`
	ToolNames  []string        `json:"toolNames" jsonschema_description:"Of every tool, whatever the role, since a refusal may name any."`
}

func (t Tools) ListProcedures(ctx context.Context, _ struct{}) (Catalogue, error) {
	var list Catalogue
	for _, p := range t.allowedProcedures(ctx) {
		list.Procedures = append(list.Procedures, ProcedureInfo{
			Path:         p.Path(),
			Kind:         p.Kind(),
			Description:  p.Description(),
			Tool:         p.IsTool(),
			InputSchema:  router.JSON(p.InputSchema()),
			OutputSchema: router.JSON(p.OutputSchema()),
		})
	}
	for _, p := range t.Procedures() {
		if p.IsTool() {
			list.ToolNames = append(list.ToolNames, p.ToolName())
		}
	}
	return list, nil
}

func (t Tools) allowedProcedures(ctx context.Context) []*router.Procedure {
	caller := access.CallerOf(ctx)
	return slices.DeleteFunc(t.Procedures(), func(p *router.Procedure) bool { return p.Allows(caller) != nil })
}
