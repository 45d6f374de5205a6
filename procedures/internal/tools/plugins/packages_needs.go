package plugins

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type PackageNeed struct {
	needs.Need
	State string `json:"state" validate:"oneof=missing unknown included present"`
}

// checkNeeds lists the extensions and plugins that a package needs, and the natives that the
// game lacks. With an error, the game could not be asked, and the list says what is still known.
func (t Tools) checkNeeds(ctx context.Context, plan *packages.Plan) (checked []PackageNeed, err error) {
	if len(plan.Needs) == 0 {
		return nil, nil
	}
	router.ReportProgress(ctx, router.Progress{Message: "asking the game what it lacks"})
	lacking, err := needs.Lacking(router.WithProgress(ctx, nil), t.scripts, t.api, plan.Needs)
	onDisk := t.extensionFiles(ctx)
	// An extension that is not loaded yet may bring any native.
	nativeState := "missing"
	for _, need := range slices.DeleteFunc(slices.Clone(plan.Needs), needs.Need.IsNative) {
		i := slices.IndexFunc(lacking, need.Is)
		state := "present"
		switch {
		case plan.Brings(need):
			state = "included"
		case slices.ContainsFunc(onDisk, need.IsMetBy): // SourceMod loads it on demand
		case i >= 0:
			need, state = lacking[i], "missing"
		case err != nil:
			state = "unknown"
		}
		if i >= 0 && state != "missing" {
			nativeState = "unknown"
		}
		checked = append(checked, PackageNeed{need, state})
	}
	for _, need := range lacking {
		if need.IsNative() {
			checked = append(checked, PackageNeed{need, nativeState})
		}
	}
	return checked, err
}

func (t Tools) extensionFiles(ctx context.Context) (files []string) {
	top, err := t.files.At(ctx, workspace.Extensions, ".")
	if err != nil {
		return nil
	}
	for entry, err := range workspace.Files(ctx, top) {
		if err == nil { // the game's own answer stands for one that cannot be seen
			files = append(files, entry.Path.Rel())
		}
	}
	return files
}
