package events

import (
	"cmp"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

func TestScreen(t *testing.T) {
	t.Parallel()
	// An empty want is the same as the one before it.
	for _, tc := range []struct{ name, action, given, admin, stored, moderator, viewer string }{
		{name: "chat is left alone", action: plugin.EventPlayerSay, given: `{"text":"gg %s","userid":9007199254740993}`},
		{name: "no object", action: plugin.EventPlayerSay, given: `[1]`, admin: `{}`},
		{name: "our token", action: plugin.EventPlayerSay, given: `{"text":"plain-token"}`, admin: `{"text":"[11 bytes]"}`},
		{name: "our password, escaped", action: plugin.EventPlayerSay, given: `{"text":"hun\"ter2-rcon"}`, admin: `{"text":"[13 bytes]"}`},
		{
			name: "an address field", action: "player_connect", given: `{"address":"loopback","name":"Ann"}`,
			viewer: `{"address":"[address]","name":"Ann"}`,
		},
		{
			name: "an address in text", action: "player_disconnect", given: `{"reason":["banned 203.0.113.9:27005 on 1.12.0.7210"]}`,
			viewer: `{"reason":["banned [address] on 1.12.0.7210"]}`,
		},
		{name: "a harmless cvar", action: "server_cvar", given: `{"cvarname":"sv_gravity","cvarvalue":"800"}`},
		{
			name: "a password cvar", action: "server_cvar", given: `{"cvarname":"sv_password","cvarvalue":"pw"}`,
			admin: `{"cvarname":"sv_password","cvarvalue":"[2 bytes]"}`,
		},
		{name: "a cvar that is not named", action: "server_cvar", given: `{"cvarvalue":"pw"}`, admin: `{"cvarvalue":"[2 bytes]"}`},
		{name: "a password field", action: "server_spawn", given: `{"password":"pw"}`, admin: `{"password":"[2 bytes]"}`},
		{
			name: "a plugin's event", action: "custom", given: `{"plugin":"a.smx","value":"x"}`,
			moderator: `{"plugin":"a.smx","withheld":true}`,
		},
		{
			name: "a plugin's error", action: plugin.EventError, given: `{"message":"sv_password x\nfrom 203.0.113.9","plugin":"a.smx"}`,
			admin:  `{"message":"sv_password [1 bytes]\nfrom 203.0.113.9","plugin":"a.smx"}`,
			viewer: `{"message":"sv_password [1 bytes]\nfrom [address]","plugin":"a.smx"}`,
		},
		{
			name: "a script's output", action: plugin.EventPrint, given: `{"plugin":"disabled/mcp_scratch_1.smx","text":"x"}`,
			stored: `{"plugin":"disabled/mcp_scratch_1.smx","withheld":true}`,
		},
		{
			name: "a script's error", action: plugin.EventError, given: `{"message":"x","plugin":"mcp_scratch_1.smx","stack":["y"]}`,
			stored: `{"count":0,"message":"[withheld]","plugin":"mcp_scratch_1.smx","withheld":true}`,
		},
	} {
		e := testScreen.admit(Event{Action: tc.action, Payload: []byte(tc.given)})
		want := tc.given
		for _, view := range []struct {
			name, want string
			got        []byte
		}{
			{"an admin sees", tc.admin, encode(testScreen.Payload(e, access.Admin))},
			{"the store holds", tc.stored, e.Payload},
			{"a moderator sees", tc.moderator, encode(testScreen.Payload(e, access.Moderator))},
			{"a viewer sees", tc.viewer, encode(testScreen.Payload(e, access.Viewer))},
		} {
			if want = cmp.Or(view.want, want); string(view.got) != want {
				t.Errorf("%s: %s %s, want %s", tc.name, view.name, view.got, want)
			}
		}
	}
}

func TestOnlyAdminsSeeWhereFilesAre(t *testing.T) {
	t.Parallel()
	screen := Screen{GameRoot: "/home/ann/my server/tf"}
	for text, want := range map[string]string{
		`no file /home/ann/my server/tf/cfg/a.cfg here`:                   `no file cfg/a.cfg here`,
		`/srv/tf2/tf/addons/sourcemod/extensions/a.so: cannot open`:       `addons/sourcemod/extensions/a.so: cannot open`,
		`in D:\srv\Team Fortress 2\tf\addons\sourcemod\data\a.txt at 3`:   `in addons/sourcemod/data/a.txt at 3`,
		`file "C:\Users\Ann Lee\a.txt" and (/usr/lib/libz.so) are gone`:   `file "…/a.txt" and (…/libz.so) are gone`,
		`see https://example.com/a/b, cfg/a/b.cfg, 1/2/3, /rtv or and/or`: ``,
	} {
		if got := screen.Text(text, access.Moderator); got != cmp.Or(want, text) || screen.Text(text, access.Admin) != text {
			t.Errorf("%s becomes %s", text, got)
		}
	}

	const file, short = `C:\Users\Ann Lee\src\a b.sp`, "…/a b.sp"
	thrown := errorlog.Entry{File: file, Stack: []string{"[0] ThrowError", "[1] Line 3, " + file + "::Tick", "[2] Line 9, sub/b.sp::Run"}}
	want := errorlog.Entry{File: short, Stack: []string{"[0] ThrowError", "[1] Line 3, " + short + "::Tick", "[2] Line 9, sub/b.sp::Run"}}
	if got := screen.Error(thrown, access.Viewer); string(encode(got)) != string(encode(want)) {
		t.Errorf("the error is %+v", got)
	}
	if got := screen.Payload(Event{Action: plugin.EventError, Payload: encode(thrown)}, access.Viewer); string(encode(got)) != string(encode(decode(encode(want)))) {
		t.Errorf("its event is %+v", got)
	}
	if got := screen.Payload(Event{Action: plugin.EventPlayerSay, Payload: []byte(`{"text":"/r/tf2"}`)}, access.Viewer); got["text"] != "/r/tf2" {
		t.Errorf("chat is %+v", got)
	}
}
