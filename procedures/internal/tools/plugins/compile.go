package plugins

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/project"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// sourceFile is the input that compile and apply_plugin share.
type sourceFile struct {
	game.Target
	Source      string   `json:"source" validate:"required" jsonschema_description:"The path of a .sp file in the scripting folder or a workspace. Not its text."`
	IncludeDirs []string `json:"includeDirs,omitempty" validate:"max=32" jsonschema_description:"More include folders. The project's own include folder and the server's are always searched."`
	Defines     []string `json:"defines,omitempty" validate:"max=64" audit:"length" jsonschema_description:"Macros, each NAME=VALUE."`
}

const maxDefineLength = 1000

var define = regexp.MustCompile(`^[A-Za-z_]\w*=[^\x00-\x1f]*$`)

// job returns the source and how to compile it. The project's own includes come before the server's.
func (in sourceFile) job(ctx context.Context, files *workspace.Workspace) (source workspace.Path, job spcomp.Job, err error) {
	if filepath.Ext(in.Source) == "" {
		in.Source += ".sp"
	}
	if source, err = files.Resolve(ctx, workspace.Scripting, in.Source); err != nil {
		return source, job, err
	}
	job.Source, job.Defines = source.Abs, in.Defines
	for _, text := range in.Defines {
		if _, value, _ := strings.Cut(text, "="); !define.MatchString(text) || utf8.RuneCountInString(value) > maxDefineLength {
			return source, job, router.Errorf(router.BadRequest, "defines: %q is not NAME=VALUE on one line, such as DEBUG=1", text)
		}
	}
	for _, name := range in.IncludeDirs {
		dir, err := files.Resolve(ctx, workspace.Scripting, name)
		if err != nil {
			return source, job, err
		}
		job.IncludeDirs = append(job.IncludeDirs, dir.Abs)
	}
	for _, dir := range project.IncludeDirs(ctx, source) {
		job.IncludeDirs = append(job.IncludeDirs, dir.Abs)
	}
	return source, job, nil
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

const CompileDoc = "Compile a SourcePawn file to a .smx, without touching the game. A failed compile is a result with ok false: " +
	"each error has a file and line, and one about an undefined symbol suggests known names. To compile and run in one call, use apply_plugin." + brief.Advice

type compileInput struct {
	sourceFile
	OutputPath string `json:"outputPath,omitempty" jsonschema_description:"The .smx to write, from the scripting folder. Default: beside the source."`
	brief.Option
}

type Compiled struct {
	spcomp.Build
	brief.Result
}

func (t Tools) Compile(ctx context.Context, in compileInput) (Compiled, error) {
	build, err := t.compile(ctx, in)
	return Compiled{Build: build}, err
}

func (t Tools) compile(ctx context.Context, in compileInput) (spcomp.Build, error) {
	_, job, err := in.job(ctx, t.files)
	if err != nil {
		return spcomp.Build{}, err
	}
	if in.OutputPath == "" {
		in.OutputPath = withoutExtension(job.Source) + ".smx"
	}
	output, err := resolveSMX(ctx, t.files, "outputPath", in.OutputPath)
	if err != nil {
		return spcomp.Build{}, err
	}
	release, err := t.builds.Take(ctx, output.Abs)
	if err != nil {
		return spcomp.Build{}, err
	}
	defer release()
	build, err := t.compiler.Compile(ctx, job)
	if err != nil || !build.OK {
		return build, err
	}
	build.SMXPath = output.Abs
	return build, output.Write(ctx, build.Binary)
}

func resolveSMX(ctx context.Context, files *workspace.Workspace, field, name string) (workspace.Path, error) {
	p, err := files.Resolve(ctx, workspace.Scripting, name)
	if err == nil && !strings.EqualFold(filepath.Ext(p.Abs), ".smx") {
		err = router.Errorf(router.BadRequest, "%s: must end in .smx, and %s does not", field, p.Abs)
	}
	return p, err
}

const DeployDoc = "Copy a compiled .smx into the plugins folder, over any file of that name. It does not load it: " +
	"follow with load_plugin or reload_plugin. apply_plugin does all three steps, and rolls back a build that does not run."

type deployInput struct {
	game.Target
	SMXPath  string `json:"smxPath" validate:"required" jsonschema_description:"The smxPath that compile returned, or a path from the scripting folder."`
	DestName string `json:"destName,omitempty" jsonschema_description:"Its name in the plugins folder, which may have a subfolder. Default: the same name."`
}

type Deployed struct {
	OK       bool   `json:"ok"`
	Deployed string `json:"deployed" jsonschema_description:"The path of the copy."`
}

func (t Tools) Deploy(ctx context.Context, in deployInput) (Deployed, error) {
	from, err := resolveSMX(ctx, t.files, "smxPath", in.SMXPath)
	if err != nil {
		return Deployed{}, err
	}
	if in.DestName == "" {
		in.DestName = withoutExtension(filepath.Base(from.Abs))
	}
	slot, err := t.rollouts.Locate(ctx, in.DestName)
	if err != nil {
		return Deployed{}, err
	}
	build, err := from.Read(ctx)
	if err != nil {
		return Deployed{}, err
	}
	return Deployed{OK: true, Deployed: slot.Path.Abs}, t.rollouts.Deploy(ctx, slot, build)
}
