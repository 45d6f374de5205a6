package web_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

// documentedProxy returns the nginx block of docs/reference/http.md, with only its addresses and files changed.
func documentedProxy(t *testing.T, listen, upstream, dir string) string {
	t.Helper()
	_, block, _ := strings.Cut(string(must(os.ReadFile("../../../docs/reference/http.md"))), "```nginx")
	block, _, _ = strings.Cut(block, "```")
	for old, ours := range map[string]string{"listen 443": "listen " + listen, "http://127.0.0.1:27180": upstream, "/etc/ssl/admin.example.com": dir} {
		if !strings.Contains(block, old) {
			t.Fatalf("the documented block no longer holds %q", old)
		}
		block = strings.ReplaceAll(block, old, ours)
	}
	return block
}

// borrowCertificate writes httptest's certificate, which is good for *.example.com, into dir.
func borrowCertificate(t *testing.T, dir string) *x509.CertPool {
	t.Helper()
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	for name, block := range map[string]*pem.Block{
		"fullchain.pem": {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw},
		"privkey.pem":   {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))},
	} {
		writeFile(t, filepath.Join(dir, name), string(pem.EncodeToMemory(block)))
	}
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return roots
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// startNginx returns a client whose every connection goes to an nginx on loopback, in front of upstream.
func startNginx(t *testing.T, upstream string) *http.Client {
	t.Helper()
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not on PATH")
	}
	dir := t.TempDir()
	roots := borrowCertificate(t, dir)
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	free.Close()
	writeFile(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http { access_log off; client_body_temp_path body; proxy_temp_path proxy;
		fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi; %s }`, documentedProxy(t, address, upstream, dir)))
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) }
	doortest.Eventually(t, "nginx listens", func() bool {
		conn, err := dial(t.Context(), "", "")
		return err == nil && conn.Close() == nil
	})
	return &http.Client{
		Jar:       must(cookiejar.New(nil)),
		Timeout:   time.Minute,
		Transport: &http.Transport{DialContext: dial, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
	}
}

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	const public = "https://admin.example.com"
	upstream, _ := doortest.Serve(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{PublicURL: public}))
	client := startNginx(t, upstream)
	do := func(line, body string, headers ...string) *http.Response {
		method, path, _ := strings.Cut(line, " ")
		req := must(http.NewRequestWithContext(t.Context(), method, public+path, strings.NewReader(body)))
		req.Header = doortest.Request(line, "", headers...).Header
		return must(client.Do(req))
	}
	check := func(want, line, body string, headers ...string) {
		t.Helper()
		response := do(line, body, headers...)
		defer response.Body.Close()
		got := fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body))), response.Header.Get("Set-Cookie"))
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %.200s, want %s", line, got, want)
		}
	}

	check("200 <h1>home</h1>", "GET /settings", "")
	check("a|agent-1|127.0.0.1", postMCP, doortest.ToolCall(1, "whoami", "{}"), doortest.MemberKey, "X-Forwarded-For: 192.0.2.1")
	check("HttpOnly; Secure", "POST /api/trpc/sign-in", `{"token":"session-member"}`, "Origin: "+public)
	check("403", "POST /api/trpc/notes.post", `{"text":"a"}`, "Origin: https://other.example.com")

	stream := do("GET /api/trpc/notes.watch", "")
	defer stream.Body.Close()
	check(`200 {"result":{"data":1}}`, "POST /api/trpc/notes.post", `{"text":"live"}`, "Origin: "+public)
	// A proxy that buffered would hold this line until the client's timeout.
	for lines := bufio.NewScanner(stream.Body); lines.Text() != `data: {"text":"live"}`; {
		if !lines.Scan() {
			t.Fatalf("the update did not arrive: %v", lines.Err())
		}
	}
	check("200", "POST /api/trpc/notes.post", `{"text":"`+strings.Repeat("a", 7<<20)+`"}`)
}
