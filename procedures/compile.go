package procedures

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// sourceFile is the input that compile and apply_plugin share.
type sourceFile struct {
	target
	Source      string   `json:"source" validate:"required" jsonschema_description:"The path of a .sp file, from the scripting folder. Not its text."`
	IncludeDirs []string `json:"includeDirs,omitempty" validate:"max=32" jsonschema_description:"More include folders, from the scripting folder. scripting/include is always searched."`
}

func (in sourceFile) job(files *workspace.Workspace) (spcomp.Job, error) {
	if filepath.Ext(in.Source) == "" {
		in.Source += ".sp"
	}
	source, err := files.Resolve(workspace.Scripting, in.Source)
	if err != nil {
		return spcomp.Job{}, err
	}
	job := spcomp.Job{Source: source.Abs}
	for _, name := range in.IncludeDirs {
		dir, err := files.Resolve(workspace.Scripting, name)
		if err != nil {
			return spcomp.Job{}, err
		}
		job.IncludeDirs = append(job.IncludeDirs, dir.Abs)
	}
	return job, nil
}

// withSuggestions adds the nearest known names to each error about an undefined one.
func (s *gameServer) withSuggestions(build spcomp.Build) spcomp.Build {
	var unknown []string
	for _, d := range build.Errors {
		if name := d.UndefinedSymbol(); name != "" {
			unknown = append(unknown, name)
		}
	}
	nearest := s.api.Suggest(build.OwnSource, unknown...)
	for i, d := range build.Errors {
		build.Errors[i].Suggestions = nearest[d.UndefinedSymbol()]
	}
	return build
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

const compileDoc = "Compile a SourcePawn file to a .smx, without touching the game. A failed compile is a result with ok false: " +
	"each error has a file and line, and one about an undefined symbol suggests known names. To compile and run in one call, use apply_plugin."

type compileInput struct {
	sourceFile
	OutputPath string `json:"outputPath,omitempty" jsonschema_description:"The .smx to write, from the scripting folder. Default: beside the source."`
}

func compile(ctx context.Context, s *gameServer, in compileInput) (spcomp.Build, error) {
	job, err := in.job(s.files)
	if err != nil {
		return spcomp.Build{}, err
	}
	if in.OutputPath == "" {
		in.OutputPath = withoutExtension(job.Source) + ".smx"
	}
	output, err := resolveSMX(s.files, "outputPath", in.OutputPath)
	if err != nil {
		return spcomp.Build{}, err
	}
	build, err := s.compiler.Compile(ctx, job)
	if err != nil || !build.OK {
		return s.withSuggestions(build), err
	}
	build.SMXPath = output.Abs
	return build, output.Write(ctx, build.Binary)
}

func resolveSMX(files *workspace.Workspace, field, name string) (workspace.Path, error) {
	p, err := files.Resolve(workspace.Scripting, name)
	if err == nil && !strings.EqualFold(filepath.Ext(p.Abs), ".smx") {
		err = router.Errorf(router.BadRequest, "%s: must end in .smx, and %s does not", field, p.Abs)
	}
	return p, err
}

const deployDoc = "Copy a compiled .smx into the plugins folder, over any file of that name. It does not load it: " +
	"follow with load_plugin or reload_plugin. apply_plugin does all three steps, and rolls back a build that does not run."

type deployInput struct {
	target
	SMXPath  string `json:"smxPath" validate:"required" jsonschema_description:"The smxPath that compile returned, or a path from the scripting folder."`
	DestName string `json:"destName,omitempty" jsonschema_description:"Its name in the plugins folder, which may have a subfolder. Default: the same name."`
}

type deployedPlugin struct {
	OK       bool   `json:"ok"`
	Deployed string `json:"deployed" jsonschema_description:"The path of the copy."`
}

func deploy(ctx context.Context, s *gameServer, in deployInput) (deployedPlugin, error) {
	from, err := resolveSMX(s.files, "smxPath", in.SMXPath)
	if err != nil {
		return deployedPlugin{}, err
	}
	if in.DestName == "" {
		in.DestName = withoutExtension(filepath.Base(from.Abs))
	}
	slot, err := rollout.Locate(s.files, in.DestName)
	if err != nil {
		return deployedPlugin{}, err
	}
	build, err := from.Read()
	if err != nil {
		return deployedPlugin{}, err
	}
	return deployedPlugin{OK: true, Deployed: slot.Path.Abs}, slot.Path.Write(ctx, build)
}
