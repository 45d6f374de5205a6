package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const ownerPassword = "correct horse battery"

// A site is a running `serve` or `demo`.
type site struct {
	t   testing.TB
	cmd *exec.Cmd
	url string
	// output names the file that holds its stdout and stderr.
	output string
}

func startServe(t testing.TB, config string) *site {
	t.Helper()
	return startSite(t, command(t, "serve", config))
}

// launchSite starts cmd, and waits for nothing.
func launchSite(t testing.TB, cmd *exec.Cmd) *site {
	t.Helper()
	output, err := os.CreateTemp(cmd.Dir, "output")
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s := &site{t: t, cmd: cmd, output: output.Name()}
	t.Cleanup(func() {
		s.kill()
		if t.Failed() {
			t.Logf("%s printed:\n%s", cmd.Args[1], fileText(t, s.output))
		}
	})
	return s
}

// startSite returns once cmd answers, by when it has printed all that it will.
func startSite(t testing.TB, cmd *exec.Cmd) *site {
	t.Helper()
	s := launchSite(t, cmd)
	eventually(t, "it prints its address", func() bool {
		s.url = s.printed(`(http://127\.0\.0\.1:\d+)/`)
		return s.url != ""
	})
	if status, _ := send(t, http.DefaultClient, http.MethodGet, s.url+"/healthz", nil); status != http.StatusOK {
		t.Fatalf("/healthz answers %d", status)
	}
	return s
}

// printed returns the pattern's first group in the output, or "".
func (s *site) printed(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(fileText(s.t, s.output)); match != nil {
		return match[1]
	}
	return ""
}

func (s *site) kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()
}

// interrupt stops it as Ctrl-C does, and wants a clean exit.
func (s *site) interrupt() {
	s.t.Helper()
	if runtime.GOOS == "windows" {
		s.t.Skip("Windows cannot send Ctrl-C to one process")
	}
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		s.t.Fatal(err)
	}
	if err := s.cmd.Wait(); err != nil {
		s.t.Errorf("after Ctrl-C: %v", err)
	}
}

func open(t testing.TB, client *http.Client, method, address string, body any) *http.Response {
	t.Helper()
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(encode(t, body))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, address, content)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func send(t testing.TB, client *http.Client, method, address string, body any) (status int, answer string) {
	t.Helper()
	response := open(t, client, method, address, body)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// bearer is a transport that sends itself as the key.
type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(request)
}

func createKey(t testing.TB, config, name, role string) bearer {
	t.Helper()
	created := runProgram(t, "key", "create", name, "--role", role, "--config", config).want(t, 0)
	return bearer(strings.TrimSpace(created.stdout))
}

// agent connects an MCP client to /api/mcp.
func (s *site) agent(key bearer) *mcp.ClientSession {
	s.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, nil)
	session, err := client.Connect(s.t.Context(), &mcp.StreamableClientTransport{Endpoint: s.url + "/api/mcp", HTTPClient: &http.Client{Transport: key}}, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = session.Close() })
	return session
}

// knock makes one bare tool call on /api/mcp, and returns its HTTP status.
func (s *site) knock(client *http.Client) int {
	s.t.Helper()
	status, _ := send(s.t, client, http.MethodPost, s.url+"/api/mcp",
		object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": "get_event_log"}})
	return status
}

// A visitor is a browser, as far as /api/trpc can tell.
type visitor struct {
	*site
	client *http.Client
}

func (s *site) visit() visitor {
	jar, _ := cookiejar.New(nil) // never fails
	return visitor{s, &http.Client{Jar: jar}}
}

// setUp follows the link that was printed.
func (s *site) setUp() visitor {
	s.t.Helper()
	owner := s.visit()
	owner.mutate("auth.set_password", object{"token": s.printed(`/setup#(\w+)`), "password": ownerPassword})
	return owner
}

func (v visitor) address(path string, input object) string {
	if input == nil {
		return v.url + "/api/trpc/" + path
	}
	return v.url + "/api/trpc/" + path + "?input=" + url.QueryEscape(string(encode(v.t, input)))
}

func (v visitor) query(path string, input object) object {
	v.t.Helper()
	return v.result(send(v.t, v.client, http.MethodGet, v.address(path, input), nil))
}

func (v visitor) mutate(path string, input object) object {
	v.t.Helper()
	return v.result(send(v.t, v.client, http.MethodPost, v.address(path, nil), input))
}

func (v visitor) result(status int, answer string) object {
	v.t.Helper()
	var envelope struct{ Result struct{ Data object } }
	if err := json.Unmarshal([]byte(answer), &envelope); err != nil || status != http.StatusOK {
		v.t.Fatalf("the answer is %d %s", status, answer)
	}
	return envelope.Result.Data
}

// A feed is an open subscription.
type feed struct {
	t     testing.TB
	lines *bufio.Scanner
	// lastID is what a client would resume with.
	lastID string
}

// subscribe returns once the subscription has begun.
func (v visitor) subscribe(path string, input object) *feed {
	v.t.Helper()
	response := open(v.t, v.client, http.MethodGet, v.address(path, input), nil)
	v.t.Cleanup(func() { response.Body.Close() })
	f := &feed{t: v.t, lines: bufio.NewScanner(response.Body)}
	if event, data := f.read(); event != "connected" {
		v.t.Fatalf("%s begins with %q %s", path, event, data)
	}
	return f
}

// read returns the next server-sent event but for pings. The end of the stream is the event "EOF".
func (f *feed) read() (event, data string) {
	f.t.Helper()
	for f.lines.Scan() {
		switch field, value, _ := strings.Cut(f.lines.Text(), ": "); {
		case field == "event":
			event = value
		case field == "data":
			data = value
		case field == "id":
			f.lastID = value
		case field == "" && event != "ping" && event+data != "":
			return event, data
		case field == "":
			event, data = "", ""
		}
	}
	if err := f.lines.Err(); err != nil {
		f.t.Fatal(err)
	}
	return "EOF", ""
}

func (f *feed) next() (update object) {
	f.t.Helper()
	if event, data := f.read(); event != "" || json.Unmarshal([]byte(data), &update) != nil {
		f.t.Fatalf("the stream gave %q %s", event, data)
	}
	return update
}
