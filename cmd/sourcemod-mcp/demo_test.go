package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// pastedAgent connects with the client entry that demo printed.
func pastedAgent(t *testing.T, demo *site) *mcp.ClientSession {
	t.Helper()
	var settings struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	if err := json.Unmarshal([]byte(demo.printed(`(?ms)^(\{.*^\})`)), &settings); err != nil {
		t.Fatal(err)
	}
	entry := settings.MCPServers["sourcemod"]
	if entry.URL != demo.url+"/api/mcp" {
		t.Fatalf("the entry is %+v", entry)
	}
	return demo.agent(bearer(strings.TrimPrefix(entry.Headers["Authorization"], "Bearer ")))
}

func TestDemo(t *testing.T) {
	t.Parallel()
	cmd := command(t, "demo", "--port", "0")
	cmd.Env = append(cmd.Env, "PATH=", "SM_RCON_PASSWORD=of another server", "SM_MCP_CONFIG=missing.json")
	wantEmpty := withOwnTemp(t, cmd)
	demo := startSite(t, cmd)
	if demo.printed(`(simulated)`) == "" || demo.printed(`spcomp on PATH, and there is (none)`) == "" {
		t.Error("it does not say what it is")
	}

	agent := pastedAgent(t, demo)
	if state := callTool(t, agent, "get_live_state", nil); len(state["players"].([]any)) == 0 {
		t.Errorf("the server is empty: %v", state)
	}
	if result := callTool(t, agent, "rcon_exec", object{"command": "mp_timelimit"}); !strings.Contains(result["output"].(string), `"45"`) {
		t.Errorf("its cfg files have not run: %v", result)
	}
	if event := demo.setUp().subscribe("events.stream", nil).next(); event["action"] == nil {
		t.Errorf("the panel got %v", event)
	}

	demo.interrupt()
	wantEmpty()
	if inHome, err := os.ReadDir(cmd.Dir); len(inHome) != 1 || inHome[0].Name() != filepath.Base(demo.output) {
		t.Errorf("its home holds %v (%v)", inHome, err)
	}
}

func TestDemoOwnsUpToTheSimulator(t *testing.T) {
	t.Parallel()
	cmd := command(t, "demo", "--port", "0")
	withOwnTemp(t, cmd)
	agent := pastedAgent(t, startSite(t, cmd))
	if told := agent.InitializeResult().Instructions; !strings.Contains(told, "simulated") {
		t.Errorf("the agent is told: %s", told)
	}
	for tool, arguments := range map[string]object{"eval": {"code": "return;"}, "run_scratch": {"description": "x", "source": "x"}, "get_handles": nil, "profile": nil} {
		result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil || !result.IsError || !strings.Contains(result.Content[0].(*mcp.TextContent).Text, "simulated") {
			t.Errorf("%s gives %s, %v", tool, encode(t, result), err)
		}
	}
	if result := callTool(t, agent, "unload_plugin", object{"name": "basechat", "disable": true}); result["ok"] != true {
		t.Errorf("disabling a stock plugin gives %v", result)
	}
}

func TestLiveDemoCompilesItsSample(t *testing.T) {
	t.Parallel()
	cmd := command(t, "demo", "--port", "0")
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(plugintest.Spcomp(t)))
	withOwnTemp(t, cmd)
	build := callTool(t, pastedAgent(t, startSite(t, cmd)), "compile", object{"source": "welcome.sp"})
	if build["ok"] != true || len(build["warnings"].([]any)) > 0 {
		t.Errorf("the build is %v", build)
	}
}

func TestLiveDemoSampleGreetsAPlayer(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	game.Install("welcome", fileText(t, demoFolder+"/addons/sourcemod/scripting/welcome.sp"))
	game.Load("welcome")
	game.Join(1, 2, "Scout")
	game.WaitForOutput("[Welcome] Greeted Scout.")
}

func TestDoctorFindsOnlyTheCompilerMissingInTheDemo(t *testing.T) {
	t.Parallel()
	cmd := command(t, "demo", "--port", "0")
	cmd.Env = append(cmd.Env, "PATH=")
	withOwnTemp(t, cmd)
	var failed []string
	for _, check := range startSite(t, cmd).setUp().query("doctor", nil)["checks"].([]any) {
		if check := check.(object); check["status"] == "fail" {
			failed = append(failed, check["name"].(string))
		}
	}
	if got := strings.Join(failed, ", "); got != "compiler" {
		t.Errorf("the checks that fail are %q", got)
	}
}
