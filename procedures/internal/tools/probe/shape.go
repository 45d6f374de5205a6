package probe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	maxShapeLines = 12
	maxShapeBytes = 120
)

// engineWords are those of the replies that we read. None tells anything of a server.
var engineWords = strings.Fields(`hostname version udp ip steamid account map at tags players humans human bots bot max edicts used of
	userid name uniqueid connected ping loss state rate adr active spawning connecting challenging BOT UNKNOWN STEAM U
	ID filter list empty entries entry permanent min cvar cmd convars concommands total for Unknown command not present executing exec execing
	BEGIN END VPROF VProf REPORT frames frame sampled seconds Peak ms Profile scopes Scope sorted by time Time including children Calls Frame Child Pct Avg smx SM`)

var (
	// A name can hold quotes, and can be nothing but punctuation. One that spans lines leaves a lone quote in each.
	quoted     = regexp.MustCompile(`".*"`)
	shapeToken = regexp.MustCompile(`[\pL\pN\pM]+|[^ #:,.()\[\]/%"_*-]|  +`)
)

// shapeOf shows the layout of what a game printed, and none of its content. Lines of one shape are given once.
func shapeOf(printed string) (lines []string) {
	for line := range strings.Lines(printed) {
		line = shapeToken.ReplaceAllStringFunc(withoutFreeText(strings.TrimSpace(line)), shapeOfToken)
		if line = textfile.Cut(line, maxShapeBytes, "…"); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		if len(lines) == maxShapeLines {
			break
		}
	}
	return lines
}

func withoutFreeText(line string) string {
	switch {
	case strings.HasPrefix(line, "hostname"):
		return "hostname: x"
	case strings.Count(line, `"`) == 1:
		return `x"x`
	}
	return quoted.ReplaceAllString(line, `"x"`)
}

func shapeOfToken(token string) string {
	switch {
	case slices.Contains(engineWords, token):
		return token
	case strings.TrimSpace(token) == "":
		return "  "
	case strings.Trim(token, "0123456789") == "":
		return "N"
	}
	return "x"
}
