package apiindex

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
)

func stockIndex(t *testing.T) (*Index, *spcomp.Compiler) {
	t.Helper()
	t.Parallel()
	compiler := &spcomp.Compiler{Bin: plugintest.Spcomp(t), WorkDir: t.TempDir()}
	return indexOf(compiler.IncludeDirs()...), compiler
}

// The expected natives come from matching lines, which shares nothing with the parser.
func TestLiveEveryStockNativeIsIndexed(t *testing.T) {
	index, compiler := stockIndex(t)
	var (
		comment  = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
		native   = regexp.MustCompile(`\bnative\s[^(]*?(operator\S+?|\w+)\s*\(`)
		property = regexp.MustCompile(`^\s*property\s.*?(\w+)\s*\{?\s*$`)
		owner    = regexp.MustCompile(`^\s*methodmap\s+(\w+)`)
	)
	indexed, natives := map[string]bool{}, 0
	for _, e := range index.serverAPI(t.Context()) {
		indexed[e.File+" "+e.Name] = true
		if e.Kind == "native" {
			natives++
		}
	}
	files, _ := filepath.Glob(filepath.Join(compiler.IncludeDirs()[0], "*.inc"))
	globals, members := 0, 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var inType, inProperty string
		for line := range strings.Lines(comment.ReplaceAllString(string(text), "")) {
			if match := owner.FindStringSubmatch(line); match != nil {
				inType = match[1]
			}
			if match := property.FindStringSubmatch(line); match != nil {
				inProperty = match[1]
			}
			match := native.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			name := match[1]
			switch {
			case name == "get", name == "set":
				name = inType + "." + inProperty
				members++
			case strings.Contains(line, "public "):
				name = inType + "." + name
				members++
			case strings.HasPrefix(name, "__"):
				continue // the compiler's own
			default:
				globals++
			}
			if !indexed[file+" "+name] {
				t.Errorf("%s of %s is not indexed", name, file)
			}
		}
	}
	t.Logf("%d natives and %d native members in %d files; %d symbols in all", globals, members, len(files), len(indexed))
	if globals < 500 || natives != globals {
		t.Errorf("the index holds %d natives, and the files %d", natives, globals)
	}
}

func TestLiveCompilerFindsEachNativeInTheIncludeNamed(t *testing.T) {
	index, compiler := stockIndex(t)
	checks := map[string]string{}
	for _, e := range index.serverAPI(t.Context()) {
		if e.Kind == "native" && !strings.HasPrefix(e.Name, "operator") {
			checks[e.Include] += e.Name + "();\n"
		}
	}
	// spcomp binds every name before it checks any call, so the missing arguments do not matter.
	undefined := func(include, body string) (names []string) {
		text := fmt.Sprintf("#include <sourcemod>\n#include <%s>\npublic void OnPluginStart() {\n%s}\n", include, body)
		build, err := compiler.Compile(t.Context(), spcomp.Job{Source: "check.sp", Text: text})
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range build.Errors {
			if name := d.UndefinedSymbol(); name != "" {
				names = append(names, name)
			}
		}
		return names
	}
	for include, body := range checks {
		if got := undefined(include, body+"Canary();\n"); !slices.Equal(got, []string{"Canary"}) {
			t.Errorf("with <%s>, these are undefined: %q", include, got)
		}
	}
}

func TestLiveRanking(t *testing.T) {
	index, _ := stockIndex(t)
	for query, want := range map[string]string{
		"GetClientName":       "GetClientName",
		"printtoserver":       "PrintToServer",
		"PrintToSever":        "PrintToServer",
		"ArrayList.Push":      "ArrayList.Push",
		"tf2 respawn":         "TF2_RespawnPlayer",
		"kick a client":       "KickClient",
		"player name":         "GetClientName",
		"GetPlayerHealth":     "GetClientHealth",
		"teleport":            "TeleportEntity",
		"create timer":        "CreateTimer",
		"client health":       "GetClientHealth",
		"MAXPLAYERS":          "MAXPLAYERS",
		"TFCond_Ubercharged":  "TFCond_Ubercharged",
		"OnClientPutInServer": "OnClientPutInServer",
	} {
		if got := names(index.Search(t.Context(), query, "", 3)); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %q, want %s first", query, got, want)
		}
	}
	for query, part := range map[string]string{"is admin": "Admin", "GetClientTeam": "Team"} {
		got := names(index.Search(t.Context(), query, "", 5))
		if got == nil || slices.ContainsFunc(got, func(name string) bool { return !strings.Contains(name, part) }) {
			t.Errorf("%q finds %q, want only names with %s", query, got, part)
		}
	}
}

func TestLiveSuggest(t *testing.T) {
	index, _ := stockIndex(t)
	for unknown, want := range map[string]string{
		"PrintToSever":      "PrintToServer",
		"getclientname":     "GetClientName",
		"ArrayList.Psh":     "ArrayList.Push",
		"TF2_RespawnPlayer": "TF2_RespawnPlayer (#include <tf2>)",
		"TeleportEntty":     "TeleportEntity (#include <sdktools>)",
	} {
		if got := index.Suggest(t.Context(), "", unknown)[unknown]; slices.Index(got, want) != 0 {
			t.Errorf("Suggest(%q) = %q, want %q first", unknown, got, want)
		}
	}
	if got := index.Suggest(t.Context(), "", "g_qqzzxxjj")["g_qqzzxxjj"]; got != nil {
		t.Errorf("a name like no other gets %q", got)
	}
}
