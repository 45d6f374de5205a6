//go:build !race

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// capped is command with a cap on memory, past which the program dies. The cap
// counts address space that is never touched too, so wantPeakUnder is stricter.
func capped(t *testing.T, megabytes int, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, megabytes<<10), cmd.Path}, args...)
	cmd.Env = append(cmd.Env, "GOMAXPROCS=2") // each thread's stack counts
	return cmd
}

func wantPeakUnder(t *testing.T, cmd *exec.Cmd, megabytes int) {
	t.Helper()
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(fileText(t, fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
	if match == nil {
		t.Fatal("the program has died")
	}
	kilobytes, _ := strconv.Atoi(match[1])
	t.Logf("the peak is %d MB", kilobytes>>10)
	if kilobytes>>10 >= megabytes {
		t.Errorf("that is not under %d MB", megabytes)
	}
}

// sendRaw writes a request while it reads the answer, and returns the status, or 0 if it was cut off.
func (s *site) sendRaw(request string) int {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		return 0
	}
	defer conn.Close()
	go func() { _, _ = io.WriteString(conn, request) }()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestLargeRequestsFromNobodyTakeLittleMemory(t *testing.T) {
	t.Parallel()
	served := startSite(t, capped(t, 300, "serve", writeConfig(t, nil)))
	body := `{"name":"owner","password":[` + strings.Repeat("0,", 4_000_000) + `0]}`
	post := func(path, framing string) string {
		return "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + framing
	}
	sized := fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	for request, want := range map[string]int{
		post("/api/trpc/auth.sign_in", sized): 413,
		post("/api/trpc/auth.sign_in", fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(body), body)): 413,
		post("/api/trpc/auth.sign_in,auth.check_link?batch=1", sized):                                                           413,
		post("/api/trpc/write_file", sized):                                                                                     401,
		post("/api/mcp", sized):                                                                                                 401,
		post("/", sized):                                                                                                        405,
	} {
		var sending sync.WaitGroup
		for range 12 {
			sending.Go(func() {
				if got := served.sendRaw(request); got != want {
					t.Errorf("%.110q: got %d, want %d", request, got, want)
				}
			})
		}
		sending.Wait()
	}
	wantPeakUnder(t, served.cmd, 100)
}

func TestManyRequestsFromNobodyTakeLittleMemory(t *testing.T) {
	t.Parallel()
	// Each of these sign-ins has its password hashed, which takes 19 MB.
	served := startSite(t, capped(t, 400, "serve", writeConfig(t, nil)))
	var sending sync.WaitGroup
	for i := range 600 {
		body := strings.Repeat(" ", 60_000) + fmt.Sprintf(`{"name":"guest %d","password":"a guess"}`, i)
		sending.Go(func() {
			served.sendRaw(fmt.Sprintf("POST /api/trpc/auth.sign_in HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"+
				"Cookie: a=%s\r\nContent-Length: %d\r\n\r\n%s", strings.Repeat("a", 60_000), len(body), body))
		})
	}
	sending.Wait()
	wantPeakUnder(t, served.cmd, 200)
	served.visit().query("auth.status", nil)
}

func TestAStdioClientThatStopsReadingTakesLittleMemory(t *testing.T) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) { stopReading(t, false) })
	t.Run("through another process", func(t *testing.T) { stopReading(t, true) })
}

func stopReading(t *testing.T, follows bool) {
	game := emptyGame(t)
	putFile(t, filepath.Join(game, "addons/sourcemod/scripting/big.sp"), strings.Repeat("// a line of a long source\n", 38_000))
	requests := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	for id := range 400 {
		requests += fmt.Sprintf("\n"+`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"big.sp"}}}`, id+1)
	}
	config := writeConfig(t, object{"paths": object{"gameRoot": game}})
	if follows {
		defer wantPeakUnder(t, startSite(t, capped(t, 400, "serve", config)).cmd, 200)
	}
	cmd := capped(t, 400, config)
	cmd.Stdin, cmd.Stderr = strings.NewReader(requests), t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.CopyN(io.Discard, stdout, 2<<20); err != nil {
		t.Fatal(err)
	}
	time.Sleep(3 * time.Second) // for results to pile up, if they can
	wantPeakUnder(t, cmd, 200)

	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

func TestEditingALargeFileTakesLittleMemory(t *testing.T) {
	t.Parallel()
	half := strings.Repeat("a\r\n", 5<<20)
	for _, c := range []struct {
		tool    string
		input   object
		removed string
	}{
		{"edit_file", object{"old": "end", "new": "tip", "all": true}, "-end"},
		{"edit_file", object{"old": "middle", "new": "centré", "encoding": "windows-1252"}, "-middle"},
		{"cfg_set_cvar", object{"cvar": "middle", "value": "2"}, "-middle 1"},
	} {
		game := emptyGame(t)
		file := filepath.Join(game, "cfg/big.cfg")
		putFile(t, file, "end\r\n"+half+"middle 1\r\n"+half+"end\r\n")
		cmd := capped(t, 400, writeConfig(t, object{"paths": object{"gameRoot": game}}))
		agent := connectTo(t, cmd)
		c.input["path"] = file
		callTool(t, agent, c.tool, c.input)
		if listed := fmt.Sprint(callTool(t, agent, "history_list", nil)); !strings.Contains(listed, c.removed) {
			t.Errorf("the history is %s", listed)
		}
		wantPeakUnder(t, cmd, 200)
	}
}

func TestUploadingALargePackageTakesLittleMemory(t *testing.T) {
	t.Parallel()
	cmd := capped(t, 600, "serve", writeConfig(t, nil))
	owner := startSite(t, cmd).setUp()
	packed := []byte(fileText(t, zipOf(t, "maps.zip", map[string]string{"maps/cp_huge.bsp": strings.Repeat("m", 100<<20)})))
	upload := owner.mutate("packages.begin_upload", object{"fileName": "maps.zip", "size": len(packed)})
	for piece := range slices.Chunk(packed, 2<<20) {
		upload = owner.mutate("packages.upload_piece", object{"upload": upload["upload"], "offset": upload["received"], "data": piece})
	}
	shown := owner.mutate("packages.preview", object{"upload": upload["upload"]})["shown"]
	if got := owner.mutate("packages.install", object{"upload": upload["upload"], "shown": shown}); got["ok"] != true {
		t.Errorf("%v", got)
	}
	wantPeakUnder(t, cmd, 100)
}
