package main

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/firefox_prefs.js
var firefoxPrefs string

// WebDriver's codes for keys that type no character.
const (
	driverEnter   = "\ue007"
	driverControl = "\ue009"
	driverEscape  = "\ue00c"
)

// noteMishaps keeps what a page throws, and what its Content-Security-Policy blocks.
const noteMishaps = `
	window.mishaps = [];
	for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
		window.addEventListener(kind, (event) => mishaps.push(kind + ": " + (event.message ?? event.reason ?? event.violatedDirective)));
	}`

// A firefox is a headless Firefox, driven over Marionette: WebDriver's commands as JSON on a TCP connection.
type firefox struct {
	t       *testing.T
	conn    net.Conn
	answers *bufio.Reader
}

func findFirefox(t *testing.T) string {
	t.Helper()
	if named := os.Getenv("SM_MCP_TEST_FIREFOX"); named != "" {
		return named
	}
	for _, name := range []string{"firefox-esr", "firefox"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no Firefox: put it on PATH, or name it in SM_MCP_TEST_FIREFOX")
	return ""
}

// openFirefox starts the browser, or skips the test.
func openFirefox(t *testing.T) *firefox {
	t.Helper()
	program, profile := findFirefox(t), t.TempDir()
	putFile(t, filepath.Join(profile, "user.js"), firefoxPrefs)
	var printed strings.Builder
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = append(os.Environ(), "HOME="+profile, "XDG_CONFIG_HOME="+profile, "XDG_CACHE_HOME="+profile, "MOZ_CRASHREPORTER_DISABLE=1")
	// With a pipe for its output, Wait also waits for the processes that it starts, which write into the profile.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &printed, &printed, patience
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
		if t.Failed() {
			t.Logf("Firefox printed:\n%s", &printed)
		}
	})

	f := &firefox{t: t}
	eventually(t, "Firefox listens", func() bool {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			f.conn, err = net.Dial("tcp", net.JoinHostPort(loopback, strings.TrimSpace(string(port))))
		}
		return err == nil
	})
	t.Cleanup(func() { _ = f.conn.Close() })
	f.answers = bufio.NewReader(f.conn)
	f.receive(new(object)) // its greeting
	f.must("WebDriver:NewSession", object{})
	f.resize(desktopWidth, desktopHeight)
	return f
}

// receive reads one message, which is its length, a colon and JSON.
func (f *firefox) receive(into any) {
	f.t.Helper()
	_ = f.conn.SetDeadline(time.Now().Add(2 * patience))
	var length int
	if _, err := fmt.Fscanf(f.answers, "%d:", &length); err != nil {
		f.t.Fatal(err)
	}
	message := make([]byte, length)
	if _, err := io.ReadFull(f.answers, message); err != nil {
		f.t.Fatal(err)
	}
	if err := json.Unmarshal(message, into); err != nil {
		f.t.Fatalf("%v: %s", err, message)
	}
}

func (f *firefox) try(name string, parameters object) (value json.RawMessage, _ error) {
	f.t.Helper()
	message := encode(f.t, []any{0, 1, name, parameters})
	if _, err := fmt.Fprintf(f.conn, "%d:%s", len(message), message); err != nil {
		f.t.Fatal(err)
	}
	var failure struct{ Error, Message string }
	var result struct{ Value json.RawMessage }
	if f.receive(&[]any{new(int), new(int), &failure, &result}); failure.Error != "" {
		return nil, fmt.Errorf("%s: %s: %s", name, failure.Error, failure.Message)
	}
	return result.Value, nil
}

func (f *firefox) must(name string, parameters object) json.RawMessage {
	f.t.Helper()
	value, err := f.try(name, parameters)
	if err != nil {
		f.t.Fatal(err)
	}
	return value
}

// evaluate gives the page the probe, if it has none yet, and runs a script there.
func (f *firefox) evaluate(script string, arguments ...any) (json.RawMessage, error) {
	f.t.Helper()
	return f.try("WebDriver:ExecuteScript", object{
		"script": "if (!window.probe) { const globalThis = window;\n" + probeScript + noteMishaps + "}\nreturn (" + script + ") || null",
		"args":   append([]any{}, arguments...),
	})
}

// awaitIn returns the first value of a script that is not falsy. The script finds its arguments in `arguments`.
func awaitIn[T any](f *firefox, script string, arguments ...any) T {
	f.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		var found *T
		// An error is usually a page in the middle of loading.
		value, err := f.evaluate(script, arguments...)
		if err = cmp.Or(err, json.Unmarshal(value, &found)); err == nil && found != nil {
			return *found
		}
		if time.Now().After(deadline) {
			text, _ := f.evaluate("[probe.text(), ...mishaps]")
			f.t.Fatalf("gave up waiting for %s with %q (%v); the page says:\n%s", script, arguments, err, text)
		}
	}
}

func (f *firefox) until(script string, arguments ...any) {
	f.t.Helper()
	awaitIn[bool](f, "Boolean("+script+")", arguments...)
}

func (f *firefox) resize(width, height int) {
	f.t.Helper()
	f.must("WebDriver:SetWindowRect", object{"width": width, "height": height})
}

func (f *firefox) visit(address string) {
	f.t.Helper()
	f.wantNoMishaps()
	f.must("WebDriver:Navigate", object{"url": address})
	f.until("probe.settled()")
}

func (f *firefox) wantNoMishaps() {
	f.t.Helper()
	for _, mishap := range awaitIn[[]string](f, "mishaps.splice(0)") {
		f.t.Errorf("the page had an %s", mishap)
	}
}

func (f *firefox) act(device string, actions ...object) {
	f.t.Helper()
	f.must("WebDriver:PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func (f *firefox) click(name string) {
	f.t.Helper()
	eventually(f.t, "a click hits "+name, func() bool {
		point := awaitIn[[2]float64](f, "probe.aim(arguments[0])", name)
		f.act("pointer", object{"type": "pointerMove", "x": int(point[0]), "y": int(point[1])},
			object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
		return awaitIn[string](f, "probe.aimed ? 'missed' : 'hit'") == "hit"
	})
}

// press types keys. driverControl stays down until the last.
func (f *firefox) press(keys string) {
	f.t.Helper()
	var actions []object
	for key := range strings.SplitSeq(keys, "") {
		if actions = append(actions, object{"type": "keyDown", "value": key}); key != driverControl {
			actions = append(actions, object{"type": "keyUp", "value": key})
		}
	}
	f.act("key", append(actions, object{"type": "keyUp", "value": driverControl})...)
}

func (f *firefox) fill(label, keys string) {
	f.t.Helper()
	f.until("probe.select(arguments[0])", label)
	f.press(keys)
}

func (f *firefox) sees(text string) {
	f.t.Helper()
	f.until("probe.text().includes(arguments[0])", text)
}

// inspect checks the page as it stands, and saves a picture of it if SM_MCP_TEST_SCREENSHOTS names a folder.
func (f *firefox) inspect(name string) {
	f.t.Helper()
	for _, fault := range awaitIn[[]string](f, "probe.settled() && probe.faults()") {
		f.t.Errorf("%s: %s", name, fault)
	}
	if folder := os.Getenv("SM_MCP_TEST_SCREENSHOTS"); folder != "" {
		var picture []byte
		if err := json.Unmarshal(f.must("WebDriver:TakeScreenshot", object{"full": true}), &picture); err != nil {
			f.t.Fatal(err)
		}
		putFile(f.t, filepath.Join(folder, "firefox-"+name+".png"), string(picture))
	}
}
