package main

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

func TestServeAsksForTheOwnersPasswordOnce(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	first := startServe(t, config)
	if status, page := send(t, http.DefaultClient, http.MethodGet, first.printed(`(\S+/setup#\w+)`), nil); status != http.StatusOK || !strings.Contains(page, "<html") {
		t.Errorf("the link opens %d %s", status, page)
	}
	owner := first.setUp()
	activity := owner.subscribe("activity.watch", nil)
	first.interrupt()
	if event, data := activity.read(); event != "EOF" {
		t.Errorf("at shutdown the stream gave %q %s", event, data)
	}

	second := startServe(t, config)
	if token := second.printed(`/setup#(\w+)`); token != "" {
		t.Error("a second link was printed")
	}
	if account, _ := owner.query("auth.status", nil)["account"].(object); account["name"] != "owner" {
		t.Errorf("after a restart the session is that of %v", account)
	}
}

func TestSetupLinkLetsTheOwnerBackIn(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	s := startServe(t, config)
	lost := s.setUp()
	activity := lost.subscribe("activity.watch", nil)

	link := runProgram(t, "setup-link", config).want(t, 0, "works once").stdout
	token, isLink := strings.CutPrefix(strings.TrimSpace(link), s.url+"/setup#")
	if !isLink {
		t.Fatalf("stdout is %q", link)
	}
	s.visit().mutate("auth.set_password", object{"token": token, "password": "another long password"})
	s.visit().mutate("auth.sign_in", object{"name": "owner", "password": "another long password"})

	event, data := activity.read()
	for event == "" {
		event, data = activity.read()
	}
	if event != "serialized-error" || !strings.Contains(data, "UNAUTHORIZED") {
		t.Errorf("the old session's stream ended with %q %s", event, data)
	}
}

func TestServeOnABusyPort(t *testing.T) {
	t.Parallel()
	other, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	runProgram(t, "serve", writeConfig(t, object{"http": object{"port": portOf(other)}})).want(t, exitFailure, "http.port")
	runProgram(t, "demo", "--port", fmt.Sprint(portOf(other))).want(t, exitFailure, "--port")
}

func TestANameInHTTPHostPassesTheHostCheck(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, public, want string }{
		{"127.0.0.1", "", ""},
		{"localhost", "", ""},
		{"game.example.com", "", "http://game.example.com:8080"},
		{"game.example.com", "https://admin.example.com", "https://admin.example.com"},
	} {
		var config procedures.Config
		config.HTTP.Host, config.HTTP.Port, config.HTTP.PublicURL = c.host, 8080, c.public
		if got := publicURL(config); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAKeyIsNoSessionAndASessionNoKey(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	s := startServe(t, config)
	owner := s.setUp()
	agent := &http.Client{Transport: createKey(t, config, "bot", "admin")}
	if status, answer := send(t, agent, http.MethodGet, owner.address("keys.list", nil), nil); status != http.StatusUnauthorized {
		t.Errorf("a key on /api/trpc gets %d %s", status, answer)
	}
	if status := s.knock(owner.client); status != http.StatusUnauthorized {
		t.Errorf("a browser on /api/mcp gets %d", status)
	}
	_, answer := send(t, agent, http.MethodPost, s.url+"/api/mcp", object{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": "keys_create", "arguments": object{"name": "more", "role": "admin"}},
	})
	if keys := owner.query("keys.list", nil)["keys"].([]any); len(keys) != 1 || !strings.Contains(answer, "unknown tool") {
		t.Errorf("a key that asks for a key gets %s, and the keys are %v", answer, keys)
	}
}

func TestAnAgentsWriteReachesAnOpenTab(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	s := startServe(t, config)
	owner := s.setUp()
	created := owner.mutate("keys.create", object{"name": "bot", "role": "admin"})
	activity := owner.subscribe("activity.watch", nil)

	callTool(t, s.agent(bearer(created["key"].(string))), "cfg_set_cvar", object{"path": "server.cfg", "cvar": "sv_gravity", "value": "100"})
	entry := activity.next()
	got := fmt.Sprintln(entry["procedure"], entry["account"], entry["device"], entry["keyName"], entry["address"], entry["server"], entry["outcome"], entry["input"])
	if want := "cfg.set_cvar owner agent-1 bot 127.0.0.1 default ok map[cvar:sv_gravity path:server.cfg value:100]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if changes := entry["changes"].([]any); len(changes) != 1 {
		t.Errorf("its changes are %v", changes)
	}
}

func TestADemotedAccountsKeyLosesItsTools(t *testing.T) {
	t.Parallel()
	s := startServe(t, writeConfig(t, nil))
	owner, ops := s.setUp(), s.visit()
	_, token, _ := strings.Cut(owner.mutate("accounts.create", object{"name": "ops", "role": "admin"})["url"].(string), "#")
	ops.mutate("auth.set_password", object{"token": token, "password": "the password of ops"})
	key := bearer(ops.mutate("keys.create", object{"name": "bot", "role": "admin"})["key"].(string))
	client := &http.Client{Transport: key}
	ask := func(method string, params object) string {
		_, answer := send(t, client, http.MethodPost, s.url+"/api/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
		return answer
	}
	if tools := ask("tools/list", object{}); !strings.Contains(tools, `"name":"cfg_list"`) {
		t.Error("an admin's key lacks cfg_list")
	}

	owner.mutate("accounts.set_role", object{"name": "ops", "role": "viewer"})
	activity := owner.subscribe("activity.watch", nil)
	if tools := ask("tools/list", object{}); strings.Contains(tools, `"name":"cfg_list"`) || !strings.Contains(tools, `"name":"get_errors"`) {
		t.Error("after the demotion its tools are not a viewer's")
	}
	if answer := ask("tools/call", object{"name": "cfg_list"}); !strings.Contains(answer, "needs the admin role") {
		t.Errorf("calling it anyway gives %s", answer)
	}
	if entry := activity.next(); entry["procedure"] != "cfg.list" || entry["account"] != "ops" || entry["outcome"] != "refused" {
		t.Errorf("audited as %v", entry)
	}
}

func TestAKeyOverItsBudgetCanStillBeDeleted(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, object{"limits": object{"callsPerMinute": 2}})
	s := startServe(t, config)
	owner := s.setUp()
	agent := &http.Client{Transport: createKey(t, config, "bot", "viewer")}
	eventually(t, "the key is over its budget", func() bool { return s.knock(agent) == http.StatusTooManyRequests })
	eventually(t, "its account is too", func() bool {
		status, _ := send(t, owner.client, http.MethodGet, owner.address("keys.list", nil), nil)
		return status == http.StatusTooManyRequests
	})
	runProgram(t, "call", "get_event_log", "--config", config).want(t, 0)
	owner.mutate("keys.delete", object{"name": "bot"})
	owner.mutate("auth.sign_out", object{})
}
