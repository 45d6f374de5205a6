package main

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

// These keep a job's toolset usable in clients that allow few tools, and cheap in the others.
const (
	maxToolsetTools = 28
	maxToolsetBytes = 24_000
)

// jobs gives, for each toolset, what its user must be able to do with no other tool.
var jobs = map[string]map[string]string{
	"develop": {
		"reach a server":   "servers_list bridge_status get_rest",
		"read the code":    "list_dir read_file search_files search_api",
		"change a plugin":  "write_file edit_file compile apply_plugin list_plugins unload_plugin",
		"try something":    "eval run_scratch list_scratch kill_scratch rcon_exec",
		"find a fault":     "get_errors reproduce wait_for_event get_handles",
		"take a step back": "history_list history_undo",
	},
	"operate": {
		"reach a server":       "bridge_status get_rest",
		"keep order":           "get_live_state get_event_log moderate rcon_exec",
		"change a setting":     "cvar_inspect cvar_set read_file edit_file",
		"stop a faulty plugin": "get_errors list_plugins unload_plugin",
		"take a step back":     "history_undo",
	},
}

const classicTools = `bridge_status cfg_exec cfg_get_cvar cfg_list cfg_read cfg_set_cvar cfg_write compile deploy dump_state
	get_errors get_event_log get_live_state get_recent_events kill_all_scratch kill_scratch list_dir list_scratch load_plugin promote_scratch
	rcon_exec read_file reload_plugin reproduce run_scratch send_intent set_capture set_recording unload_plugin write_file`

// toolsIn returns the names in a toolset, and the bytes that a model reads of them.
func toolsIn(t *testing.T, app *procedures.App, toolset string) (names []string, size int) {
	t.Helper()
	keep, err := procedures.InToolsets([]string{toolset})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range app.Router().Procedures() {
		if p.IsTool() && keep(p) {
			names = append(names, p.ToolName())
			size += len(p.ToolName()) + len(p.Description()) + len(p.InputSchema())
		}
	}
	slices.Sort(names)
	return names, size
}

func TestEachToolsetIsSmallAndEnoughForItsJob(t *testing.T) {
	t.Parallel()
	app := realRouter(t)
	for toolset, tasks := range jobs {
		names, size := toolsIn(t, app, toolset)
		t.Logf("%s has %d tools in %d bytes", toolset, len(names), size)
		if len(names) > maxToolsetTools || size > maxToolsetBytes {
			t.Errorf("%s is over its limit of %d tools and %d bytes", toolset, maxToolsetTools, maxToolsetBytes)
		}
		for task, needed := range tasks {
			for tool := range strings.FieldsSeq(needed) {
				if !slices.Contains(names, tool) {
					t.Errorf("%s cannot %s without %s", toolset, task, tool)
				}
			}
		}
	}
	names, _ := toolsIn(t, app, "classic")
	if diff := cmp.Diff(strings.Fields(classicTools), names); diff != "" {
		t.Errorf("classic (-want +got):\n%s", diff)
	}
}

// offered returns the names of a session's tools and of its prompts.
func offered(t *testing.T, session *mcp.ClientSession) (tools, prompts []string) {
	t.Helper()
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools = append(tools, tool.Name)
	}
	for prompt, err := range session.Prompts(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		prompts = append(prompts, prompt.Name)
	}
	return tools, prompts
}

func connectOver(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestTheConfigTheFlagAndTheURLEachNarrowTheTools(t *testing.T) {
	t.Parallel()
	app := realRouter(t)
	develop, _ := toolsIn(t, app, "develop")
	operate, _ := toolsIn(t, app, "operate")
	classic, _ := toolsIn(t, app, "classic")
	within := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(others, name) })
	}
	expect := func(session *mcp.ClientSession, want []string) {
		t.Helper()
		got, _ := offered(t, session)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "cfg_list"}); err == nil {
			t.Error("a tool that is not listed can be called")
		}
	}
	config := writeConfig(t, object{"toolsets": []string{"develop", "operate"}})
	expect(connectOver(t, &mcp.CommandTransport{Command: command(t, config)}), slices.Compact(slices.Sorted(slices.Values(slices.Concat(develop, operate)))))
	expect(connectOver(t, &mcp.CommandTransport{Command: command(t, "--toolsets", "develop", config)}), develop)

	client := &http.Client{Transport: createKey(t, config, "agent", "admin")}
	served := startSite(t, command(t, "serve", config, "--toolsets=operate"))
	for query, want := range map[string][]string{
		"":                          operate,
		"?toolsets=":                operate,
		"?toolsets=classic":         within(operate, classic),
		"?toolsets=classic,operate": operate,
	} {
		expect(connectOver(t, &mcp.StreamableClientTransport{Endpoint: served.url + "/api/mcp" + query, HTTPClient: client}), want)
	}

	const refusal = `there is no toolset named "devel"; the toolsets are develop, operate, classic`
	if status, answer := send(t, client, http.MethodPost, served.url+"/api/mcp?toolsets=devel", object{}); status != http.StatusBadRequest || !strings.Contains(answer, refusal) {
		t.Errorf("an unknown toolset gave %d %s", status, answer)
	}
	runProgram(t, "--toolsets", "devel", config).want(t, exitUsage, refusal)
	runProgram(t, writeConfig(t, object{"toolsets": []string{"devel"}})).want(t, exitFailure, "toolsets: "+refusal)
}

func TestPromptsNameOnlyToolsThatTheClientHas(t *testing.T) {
	t.Parallel()
	arguments := map[string]map[string]string{"fix_error": {"plugin": "shop"}, "write_plugin": {"goal": "Greet [everyone] at the shop."}}
	for toolsets, want := range map[string][]string{"": {"find_lag", "fix_error", "look_into_crash", "write_plugin"}, "develop": {"fix_error", "write_plugin"}, "operate": {"find_lag", "look_into_crash"}, "classic": nil} {
		session := connectOver(t, &mcp.CommandTransport{Command: command(t, "--toolsets="+toolsets, writeConfig(t, nil))})
		tools, prompts := offered(t, session)
		if !slices.Equal(prompts, want) {
			t.Fatalf("%q has the prompts %s", toolsets, prompts)
		}
		for _, name := range prompts {
			result, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments[name]})
			if err != nil {
				t.Fatal(err)
			}
			text := result.Messages[0].Content.(*mcp.TextContent).Text
			for _, given := range arguments[name] {
				if !strings.Contains(text, given) {
					t.Errorf("%s lacks %q:\n%s", name, given, text)
				}
			}
			for _, word := range regexp.MustCompile(`\w+_\w+`).FindAllString(text, -1) {
				if !slices.Contains(tools, word) {
					t.Errorf("%s names %s, which %q lacks", name, word, toolsets)
				}
			}
		}
	}
	readOnly, _ := connectStdio(t, writeConfig(t, object{"tools": object{"readOnly": true}}))
	if _, prompts := offered(t, readOnly); prompts != nil {
		t.Errorf("with no tool that writes, the prompts are %s", prompts)
	}
}
