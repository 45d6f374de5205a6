package scratch

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// The prelude lifts the 16 KB stack, and the warning about indentation that the opener would cause.
const (
	evalPrelude = "#include <sourcemod>\n#pragma dynamic 131072\n#pragma tabsize 0\n"
	evalOpener  = "public void OnPluginStart() { "
)

var (
	includeName = regexp.MustCompile(`^\w[\w./-]*$`)
	// preamble is the directives, comments and blank lines that must stay outside the function.
	preamble = regexp.MustCompile(`^(?:[ \t]*(?:#(?:include|tryinclude|define|pragma)\b(?:\\\r?\n|.)*|//.*|/\*(?:[^*]|\*+[^*/])*\*+/[ \t]*)?\r?\n)*`)
)

// Eval runs statements once, as the start-up of a plugin that is then unloaded.
// Their line numbers are the same in the plugin.
func (s *Scripts) Eval(ctx context.Context, code string, includes []string) (launch Launch, err error) {
	job, err := evalJob(code, includes)
	if err != nil {
		return launch, err
	}
	if launch.Info, err = s.begin(ctx, plugin.ScratchPrefix, ""); err != nil {
		return launch, err
	}
	var unload plugin.PluginChange
	defer func() { s.abandon(ctx, launch.Info.File, unload.Loaded, err) }()

	launch.Build, err = s.install(ctx, launch.Info.File, job)
	launch.Build.SMXPath = ""
	if err != nil || !launch.Build.OK {
		return launch, err
	}
	launch.Load, unload, err = s.Link.LoadAndUnload(ctx, launch.Info.File)
	return launch, err
}

func evalJob(code string, includes []string) (spcomp.Job, error) {
	var prelude strings.Builder
	prelude.WriteString(evalPrelude)
	for _, name := range includes {
		if !includeName.MatchString(name) {
			return spcomp.Job{}, router.Errorf(router.BadRequest, "includes: %q is not the name of an include, such as sdktools", name)
		}
		fmt.Fprintf(&prelude, "#include <%s>\n", name)
	}
	code = strings.TrimPrefix(code, "\uFEFF")
	outside := preamble.FindString(code)
	return spcomp.Job{Source: "eval.sp", Text: outside + evalOpener + code[len(outside):] + "\n}\n", Prelude: prelude.String()}, nil
}
