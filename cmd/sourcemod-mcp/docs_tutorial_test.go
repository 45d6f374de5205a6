package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// A reader does what a page says, in a shell of their own beside a real game.
type reader struct {
	t    *testing.T
	home string
	env  []string
	// own puts this reader's folders in the place of those on the page.
	own *strings.Replacer
}

func newReader(t *testing.T, game *plugintest.Live) reader {
	t.Helper()
	self := command(t)
	bin := t.TempDir()
	if err := os.Symlink(self.Path, filepath.Join(bin, program)); err != nil {
		t.Fatal(err)
	}
	// The ports are in the game's files, so that the page's init needs no flag.
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	putFile(t, filepath.Join(game.GameDir, "cfg", "server.cfg"), fmt.Sprintf("rcon_password %q\nhostport %s\n", game.RCONPassword, port))
	putFile(t, filepath.Join(game.GameDir, "cfg", "sourcemod", "mcp_bridge.cfg"), fmt.Sprintf("mcp_bridge_port %d\n", freePort(t)))
	return reader{
		t: t, home: self.Dir,
		env: append(self.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		own: strings.NewReplacer("/srv/tf2/tf", game.GameDir, "/home/you", self.Dir),
	}
}

// follow saves each block of SourcePawn under the name in its first line, and types each command of a console block.
func (r reader) follow(page string) (typed int) {
	for _, block := range fencedBlock.FindAllStringSubmatch(r.own.Replace(pageText(r.t, page)), -1) {
		switch language, text := block[1], block[2]; language {
		case "sourcepawn":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "// "), "\n")
			putFile(r.t, filepath.Join(r.home, name), text)
		case "console":
			for _, exchange := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, shown, _ := strings.Cut(exchange, "\n")
				r.typeIn(line, shown)
				typed++
			}
		}
	}
	return typed
}

var leftOut = regexp.MustCompile(`\s*…\s*`)

// typeIn runs a line, which must print what the page shows, where … stands for any text. It must fail only if that shows a FAIL.
func (r reader) typeIn(line, shown string) {
	shell := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	shell.Dir, shell.Env = r.home, r.env
	got := finish(r.t, shell)
	printed := regexp.MustCompile(`(?s)^` + leftOut.ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(shown)), ".*") + `$`)
	if !printed.MatchString(strings.TrimSpace(got.stdout+got.stderr)) || (got.code != 0) != strings.Contains(shown, "FAIL") {
		r.t.Fatalf("$ %s\nThe page shows:\n%s\nBut it exits with %d and prints:\n%s%s", line, shown, got.code, got.stdout, got.stderr)
	}
}

func TestLiveTheTutorialAndTheREADMEAnswerAsTheyShow(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	r := newReader(t, plugintest.StartLive(t, plugintest.LiveOptions{}))
	for _, page := range []string{"docs/tutorial.md", "README.md"} {
		if typed := r.follow(page); typed == 0 || typed != strings.Count(pageText(t, page), "\n$ ") {
			t.Errorf("only %d of the commands of %s could be read", typed, page)
		}
	}
}
