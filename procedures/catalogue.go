package procedures

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type procedureInfo struct {
	Path         string      `json:"path"`
	Kind         router.Kind `json:"kind" validate:"oneof=query mutation subscription"`
	Description  string      `json:"description"`
	Tool         bool        `json:"tool" jsonschema_description:"Agents can call it too."`
	InputSchema  router.JSON `json:"inputSchema"`
	OutputSchema router.JSON `json:"outputSchema"`
}

type catalogue struct {
	Procedures []procedureInfo `json:"procedures"`
}

func (a *App) listProcedures(ctx context.Context, _ struct{}) (catalogue, error) {
	var list catalogue
	for _, p := range a.allowedProcedures(ctx) {
		list.Procedures = append(list.Procedures, procedureInfo{
			Path:         p.Path(),
			Kind:         p.Kind(),
			Description:  p.Description(),
			Tool:         p.IsTool(),
			InputSchema:  router.JSON(p.InputSchema()),
			OutputSchema: router.JSON(p.OutputSchema()),
		})
	}
	return list, nil
}

func (a *App) allowedProcedures(ctx context.Context) []*router.Procedure {
	caller := callerOf(ctx)
	return slices.DeleteFunc(a.router.Procedures(), func(p *router.Procedure) bool { return p.Allows(caller) != nil })
}
