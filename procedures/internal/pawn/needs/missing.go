package needs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
)

var (
	// unmet is in each of SourceMod's reasons for a load that lacks something.
	unmet = regexp.MustCompile(`(?i)native ".*" was not found|required (extension|plugin)`)
	// plainName keeps a name from a stranger's build from becoming code.
	plainName = regexp.MustCompile(`^[\w .+\[\]/-]*$`)
	answer    = regexp.MustCompile(`(?m)^lacks (\d+|no more)\r?$`)
)

// IsUnmet reports whether the reason why a plugin did not load is something that the server lacks.
func IsUnmet(reason string) bool { return unmet.MatchString(reason) }

// Calls reports whether a build calls a native.
func Calls(build []byte, name string) bool {
	needs, _ := Of(build) // what is no plugin calls nothing
	return slices.ContainsFunc(needs, func(need Need) bool { return need.Kind == native && need.Name == name })
}

// Missing returns all that a build needs and the running game lacks. It asks with a scratch script.
func Missing(ctx context.Context, scripts *scratch.Scripts, api *apiindex.Index, build []byte) ([]Need, error) {
	needs, err := Of(build)
	if err != nil {
		return nil, err
	}
	return Lacking(ctx, scripts, api, needs)
}

// Lacking returns those of needs that the running game does not meet.
func Lacking(ctx context.Context, scripts *scratch.Scripts, api *apiindex.Index, needs []Need) (missing []Need, err error) {
	launch, err := scripts.Eval(ctx, probe(needs), nil)
	if err != nil {
		return nil, err
	}
	var symbols []string
	for _, match := range answer.FindAllStringSubmatch(launch.Load.Output, -1) {
		i, err := strconv.Atoi(match[1])
		if err != nil { // the last line
			includes := api.Declaring(ctx, symbols...)
			for i, need := range missing {
				missing[i].Include = includes[need.symbol]
			}
			return missing, nil
		}
		if i < len(needs) {
			missing, symbols = append(missing, needs[i]), append(symbols, needs[i].symbol)
		}
	}
	return nil, errors.New(cmp.Or(launch.Load.Reason, launch.Build.Raw, "the script that asks printed no answer"))
}

// probe is statements that print the number of each need that is not met.
func probe(needs []Need) string {
	var code strings.Builder
	for i, need := range needs {
		// A native that is there counts as unavailable, not available, in a plugin that does not call it.
		lacks := fmt.Sprintf("GetFeatureStatus(FeatureType_Native, %q) == FeatureStatus_Unknown", need.Name)
		switch need.Kind {
		case extension:
			lacks = fmt.Sprintf("GetExtensionFileStatus(%q) != 1", need.File)
		case library:
			lacks = fmt.Sprintf("!LibraryExists(%q)", need.Name)
		}
		if plainName.MatchString(need.Name + need.File) {
			fmt.Fprintf(&code, "if (%s) PrintToServer(\"lacks %d\");\n", lacks, i)
		}
	}
	return code.String() + `PrintToServer("lacks no more");`
}
