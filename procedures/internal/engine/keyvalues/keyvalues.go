// Package keyvalues tells whether SourceMod could parse a file of sections and
// key-value pairs. There are two parsers. SourceMod's own, SMC, reads its configs,
// phrases and gamedata. A plugin may read its config with that one or with Valve's.
//
// Phrase files are also read as SourceMod's translator reads them, with their #format. Gamedata and
// SourceMod's own configs must pass SMC. Any other file that starts with a section is broken only
// if neither parser takes it.
//
// [Parse] gives what SMC reads, with the place of each part, for editing.
package keyvalues

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// A Fault is the first mistake in a file.
type Fault struct {
	Line   int
	Reason string
	// Tolerated says that the parser goes on, but does not read what was meant.
	Tolerated bool
}

func (f *Fault) String() string {
	if f.Tolerated {
		return fmt.Sprintf("SourceMod will misread this file: line %d: %s", f.Line, f.Reason)
	}
	return fmt.Sprintf("SourceMod cannot parse this file: line %d: %s", f.Line, f.Reason)
}

// filler matches what may come between two words.
const filler = `(?:\s|(?://|;|#base|#include).*\n|/\*(?s:.*?)\*/)*`

var (
	// stockConfigs are those in SourceMod's configs folder that SMC reads.
	stockConfigs = []string{
		"core.cfg", "databases.cfg", "languages.cfg", "maplists.cfg",
		"admins.cfg", "admin_groups.cfg", "admin_levels.cfg", "admin_overrides.cfg",
	}
	extensions = []string{".cfg", ".txt", ".ini", ".conf", ".kv", ".vdf"}

	// sectionFirst matches a text whose first word, after comments and #base lines, names a section.
	sectionFirst = regexp.MustCompile(`^` + filler + `(?:"[^"\n]*"?|[\w.-]+)(?:` + filler + `\{|[ \t\r]*\n` + filler + `")`)
	braceLine    = regexp.MustCompile(`(?m)^[ \t]*(?:"[^"\n]*"[ \t]*\{.*|(?:[\w.-]*[ \t]*\{|\})[ \t\r]*(?://.*)?)$`)
)

// Check returns nil if the file is sound, or if it is not a KeyValues file, as
// its path and its first lines tell.
func Check(file string, data []byte) *Fault {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	if !slices.Contains(extensions, path.Ext(file)) {
		return nil
	}
	text := strings.TrimPrefix(string(data), textfile.BOM)
	hasSections := sectionFirst.MatchString(text) && braceLine.MatchString(text)
	switch {
	case strings.HasSuffix(file, ".phrases.txt"), hasSections && strings.Contains(file, "/translations/"):
		return parseSMC(text, &phrases{})
	case strings.HasSuffix(file, ".games.txt"), hasSections && strings.Contains(file, "/gamedata/"),
		path.Base(path.Dir(file)) == "configs" && slices.Contains(stockConfigs, path.Base(file)):
		return parseSMC(text, nil)
	case !hasSections:
		return nil
	}
	return parseEither(text)
}

// parseEither finds a fault only if both parsers do. The one that got further is taken for the file's own.
func parseEither(text string) *Fault {
	smc := parseSMC(text, nil)
	if smc == nil {
		return nil
	}
	if valve := parseValve(text); valve == nil || valve.Line > smc.Line && !smc.Tolerated {
		return valve
	}
	return smc
}
