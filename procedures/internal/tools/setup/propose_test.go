package setup

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
)

type files = map[string]string

// machineWith returns a machine in memory whose folder /home holds the files.
func machineWith(t *testing.T, all ...files) *gamefstest.Memory {
	t.Helper()
	fsys, merged := gamefstest.NewMemory("/home"), files{}
	for _, some := range all {
		maps.Copy(merged, some)
	}
	for name, text := range merged {
		if err := gamefs.WriteFile(t.Context(), fsys, gamefs.At("/home").Child(name), []byte(text), gamefs.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	return fsys
}

func sourceModAt(dir string) files {
	return files{dir + "/plugins/a.smx": "", dir + "/scripting/a.sp": ""}
}

// propose returns the game's folder, the plugins folder, the port and the password, and all that init would say.
func propose(t *testing.T, fsys gamefs.FS, dir string, hints Hints) (settings, said string) {
	t.Helper()
	hints.RCONHost = "game.invalid" // so that no address is tried
	found, err := FindGame(t.Context(), fsys, dir, hints)
	if err != nil {
		return "refused", err.Error()
	}
	p, err := found.Propose(t.Context(), nil)
	if err != nil {
		return "refused", err.Error()
	}
	settings = strings.Join(strings.Fields(fmt.Sprintln(p.Paths.GameRoot, p.Paths.Plugins, p.RCONPort, p.RCONPassword)), " ")
	return settings, strings.Join(append(p.Found, p.Advice...), "\n")
}

type proposalCase struct {
	files          files
	hints          Hints
	dir            string
	settings, says string
}

func checkProposals(t *testing.T, base files, cases map[string]proposalCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			settings, said := propose(t, machineWith(t, base, c.files), gamefs.Join("/home", c.dir), c.hints)
			if settings != c.settings || !strings.Contains(said, c.says) {
				t.Errorf("got %q, want %q and the words %q:\n%s", settings, c.settings, c.says, said)
			}
		})
	}
}

func TestFindingTheFolders(t *testing.T) {
	with := func(dirs ...string) files {
		all := files{}
		for _, dir := range dirs {
			maps.Copy(all, sourceModAt(dir))
		}
		return all
	}
	checkProposals(t, nil, map[string]proposalCase{
		"another game":           {files: with("serverfiles/left4dead2/addons/sourcemod"), settings: "/home/serverfiles/left4dead2 27015"},
		"a backup beside it":     {files: with("serverfiles/tf/addons/sourcemod", "backup/tf/addons/sourcemod"), settings: "/home/serverfiles/tf 27015"},
		"two games":              {files: with("a/tf/addons/sourcemod", "b/tf/addons/sourcemod"), settings: "refused", says: "/home/a/tf\n  /home/b/tf"},
		"only Metamod":           {files: files{"tf/addons/metamod/bin/server.so": ""}, settings: "refused", says: "holds no addons/sourcemod"},
		"no such folder":         {dir: "typo", settings: "refused", says: "cannot be read"},
		"a moved SourceMod":      {files: with("tf/addons/sourcemod3"), settings: "/home/tf /home/tf/addons/sourcemod3/plugins 27015"},
		"the usual and another":  {files: with("tf/addons/sourcemod", "tf/addons/sm2"), settings: "/home/tf 27015", says: "addons/sm2, addons/sourcemod"},
		"two moved ones":         {files: with("tf/addons/sm1", "tf/addons/sm2"), settings: "refused", says: "--sourcemod-dir"},
		"SourceMod's own folder": {files: with("tf/addons/sm1", "tf/addons/sm2"), dir: "tf/addons/sm2", settings: "/home/tf /home/tf/addons/sm2/plugins 27015"},
		"told, outside addons": {files: files{"tf/sm/plugins/a.smx": "", "tf/cfg/a.cfg": ""}, hints: Hints{SourceModDir: "sm/"},
			settings: "/home/tf /home/tf/sm/plugins 27015"},
		"told by a whole path": {files: files{"tf/sm/plugins/a.smx": "", "tf/cfg/a.cfg": ""}, hints: Hints{SourceModDir: "/home/tf/sm"},
			settings: "/home/tf /home/tf/sm/plugins 27015"},
		"told wrongly": {files: with("tf/addons/sourcemod"), hints: Hints{SourceModDir: "addons/sm"}, settings: "refused", says: "holds no addons/sm"},
	})
}

func TestFindingThePassword(t *testing.T) {
	checkProposals(t, sourceModAt("tf/addons/sourcemod"), map[string]proposalCase{
		"through exec, in order": {
			files:    files{"tf/cfg/autoexec.cfg": "rcon_password a", "tf/cfg/server.cfg": "rcon_password b; exec Sub\\Secret\nexec server", "tf/cfg/sub/secret.cfg": "sm_cvar rcon_password c"},
			settings: "/home/tf 27015 c", says: "from /home/tf/cfg/sub/secret.cfg"},
		"custom wins": {
			files:    files{"tf/cfg/server.cfg": "rcon_password a", "tf/custom/mine/cfg/server.cfg": "rcon_password b"},
			settings: "/home/tf 27015 b", says: "custom/mine/cfg/server.cfg"},
		"a file that is run by hand": {
			files:    files{"tf/cfg/server.cfg": "rcon_password a", "tf/cfg/match.cfg": "rcon_password b"},
			settings: "/home/tf 27015 a", says: "Another RCON password is in match.cfg"},
		"no guess from another file": {
			files:    files{"tf/cfg/server.cfg": "hostname a", "tf/cfg/old.cfg": "rcon_password b"},
			settings: "/home/tf 27015", says: "Another RCON password is in old.cfg"},
		"the only file, and its part": {
			files:    files{"tf/cfg/pub.cfg": "exec base\nrcon_password b\nhostport 27020", "tf/cfg/base.cfg": "rcon_password a"},
			settings: "/home/tf 27020 b"},
		"LinuxGSM's name and a leftover": {
			files:    files{"tf/cfg/server.cfg": "rcon_password a", "tf/cfg/tf2server.cfg": "rcon_password b"},
			settings: "refused", says: "server.cfg\n  tf2server.cfg\n"},
		"told by a path": {
			files: files{"tf/cfg/server.cfg": "rcon_password a", "tf/cfg/tf2server.cfg": "rcon_password b"},
			hints: Hints{ServerCfg: "cfg/tf2server.cfg"}, settings: "/home/tf 27015 b"},
		"told wrongly": {
			files: files{"tf/cfg/server.cfg": "rcon_password a"},
			hints: Hints{ServerCfg: "sever"}, settings: "refused", says: "no sever.cfg in /home/tf/cfg; the files with an RCON password are: server.cfg"},
		"UTF-16":       {files: files{"tf/cfg/server.cfg": "\xff\xfer\x00c\x00"}, settings: "/home/tf 27015", says: "server.cfg: it is saved as UTF-16"},
		"Windows-1252": {files: files{"tf/cfg/server.cfg": "rcon_password caf\xe9"}, settings: "/home/tf 27015", says: "is not UTF-8"},
	})
}

func TestReadingLinuxGSM(t *testing.T) {
	const settings, game = "lgsm/config-lgsm/tf2server/", "/home/serverfiles/tf"
	base := sourceModAt("serverfiles/tf/addons/sourcemod")
	maps.Copy(base, files{
		"tf2server": "", settings + "tf2server.cfg": "# port=\"1\"\n", settings + "secrets-tf2server.cfg": "",
		settings + "_default.cfg": "port=\"27015\"\nservercfg=\"${selfname}.cfg\"\n" +
			"startparameters=\"-game tf -port ${port} +sv_setsteamaccount ${gslt} +servercfgfile ${servercfg}\"\n",
		"serverfiles/tf/cfg/tf2server.cfg": "rcon_password one",
	})
	second := files{"tf2server-2": "", settings + "tf2server-2.cfg": "port=27016\r\n", "serverfiles/tf/cfg/tf2server-2.cfg": "rcon_password one"}
	moved := sourceModAt("serverfiles/tf/addons/sm2")
	moved[settings+"common.cfg"] = `startparameters="+sm_basepath addons/sm2 +servercfgfile ${servercfg}"`
	checkProposals(t, base, map[string]proposalCase{
		"from the game's folder": {dir: "serverfiles/tf", files: files{settings + "common.cfg": `port="27020" # ours`}, settings: game + " 27020 one"},
		"two instances":          {files: second, settings: "refused", says: "tf2server-2.cfg (LinuxGSM's script tf2server-2, port 27016)"},
		"told the file":          {files: second, hints: Hints{ServerCfg: "tf2server-2"}, settings: game + " 27016 one"},
		"told the port":          {files: second, hints: Hints{RCONPort: 27015}, settings: game + " 27015 one"},
		"a moved SourceMod":      {files: moved, settings: game + " " + game + "/addons/sm2/plugins 27015 one"},
		"a password on the command line": {
			files: files{
				"serverfiles/tf/cfg/tf2server.cfg": "hostname a",
				settings + "tf2server.cfg":         `startparameters="+rcon_password \"${secret}\" ${startparameters} +servercfgfile ${servercfg}"`,
				settings + "secrets-tf2server.cfg": `secret='a $b'`,
			},
			settings: game + " 27015 a $b"},
	})
}
