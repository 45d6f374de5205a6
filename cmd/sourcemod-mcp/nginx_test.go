//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const proxiedURL = "https://admin.example.com"

// A proxy is nginx on loopback, with the block that the manual gives.
type proxy struct {
	t       *testing.T
	address string
	roots   *x509.CertPool
}

// documentedProxy returns the manual's nginx block, with only its addresses and files changed.
func documentedProxy(t *testing.T, listen, upstream, dir string) string {
	t.Helper()
	_, block, _ := strings.Cut(fileText(t, "../../docs/reference/http.md"), "```nginx")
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
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, filepath.Join(dir, "privkey.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	putFile(t, filepath.Join(dir, "fullchain.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return roots
}

// serveBehindNginx returns the site under its public address, and the proxy that leads there.
func serveBehindNginx(t *testing.T) (*site, proxy) {
	t.Helper()
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not on PATH")
	}
	port, dir := freePort(t), t.TempDir()
	s := launchSite(t, command(t, "serve", writeConfig(t, object{"http": object{"port": port, "publicUrl": proxiedURL}})))
	s.url = proxiedURL
	eventually(t, "it prints a link to its public address", func() bool { return s.printed(proxiedURL+`/setup#(\w+)`) != "" })
	p := proxy{t, net.JoinHostPort(loopback, strconv.Itoa(freePort(t))), borrowCertificate(t, dir)}
	putFile(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http { access_log off; client_body_temp_path body; proxy_temp_path proxy;
		fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi; %s }`, documentedProxy(t, p.address, fmt.Sprint("http://127.0.0.1:", port), dir)))
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", p.address)
		return err == nil && conn.Close() == nil
	})
	return s, p
}

// withHeaders is a transport that adds headers to each request.
type withHeaders struct {
	http.RoundTripper
	headers map[string]string
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range w.headers {
		request.Header.Set(name, value)
	}
	return w.RoundTripper.RoundTrip(request)
}

// clientAt returns a client whose every connection goes to the proxy, from a loopback address of its own.
// It also claims to come from another.
func (p proxy) clientAt(address, header, value string) *http.Client {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}
	jar, _ := cookiejar.New(nil) // never fails
	return &http.Client{Jar: jar, Transport: withHeaders{&http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", p.address)
		},
		TLSClientConfig: &tls.Config{RootCAs: p.roots}, DisableKeepAlives: true,
	}, map[string]string{"X-Forwarded-For": "192.0.2.1", header: value}}}
}

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	s, nginx := serveBehindNginx(t)
	owner := visitor{s, nginx.clientAt("127.0.0.2", "Origin", proxiedURL)}
	if status, page := send(t, owner.client, http.MethodGet, proxiedURL+"/settings", nil); status != http.StatusOK || !strings.Contains(page, "<html") {
		t.Errorf("the page is %d %.200s", status, page)
	}

	signIn := open(t, owner.client, http.MethodPost, owner.address("auth.set_password", nil),
		object{"token": s.printed(proxiedURL + `/setup#(\w+)`), "password": ownerPassword})
	signIn.Body.Close()
	if c := signIn.Cookies(); len(c) != 1 || !c[0].Secure || !c[0].HttpOnly || c[0].SameSite != http.SameSiteStrictMode || c[0].Domain != "" {
		t.Fatalf("signing in gives %d and the cookies %v", signIn.StatusCode, c)
	}
	if session := owner.query("sessions.list", nil)["sessions"].([]any)[0].(object); session["address"] != "127.0.0.2" {
		t.Errorf("the session is %v", session)
	}
	if link := owner.mutate("accounts.create", object{"name": "guest", "role": "viewer"})["url"].(string); !strings.HasPrefix(link, proxiedURL+"/setup#") {
		t.Errorf("an invitation leads to %s", link)
	}
	key := owner.mutate("keys.create", object{"name": "helper", "role": "admin"})
	if key["mcpUrl"] != proxiedURL+"/api/mcp" {
		t.Errorf("a new key is for %v", key["mcpUrl"])
	}

	// A proxy that buffered would hold the update back.
	activity := owner.subscribe("activity.watch", nil)
	status, answer := send(t, nginx.clientAt("127.0.0.3", "Authorization", "Bearer "+key["key"].(string)), http.MethodPost, proxiedURL+"/api/mcp", object{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": object{"name": "write_file", "arguments": object{"path": "long.sp", "content": strings.Repeat("\n", 600_000)}},
	})
	if status != http.StatusOK {
		t.Fatalf("a call that is over nginx's default limit gets %d %.200s", status, answer)
	}
	if entry := activity.next(); entry["address"] != "127.0.0.3" || entry["keyName"] != "helper" || entry["outcome"] != "ok" {
		t.Errorf("the call is recorded as %.500s", fmt.Sprint(entry))
	}

	otherPage := nginx.clientAt("127.0.0.2", "Origin", "https://other.example.com")
	otherPage.Jar = owner.client.Jar
	if status, answer := send(t, otherPage, http.MethodPost, owner.address("auth.sign_out", nil), object{}); status != http.StatusForbidden {
		t.Errorf("a page of another site gets %d %s", status, answer)
	}
	owner.mutate("auth.sign_out", object{})
	if left := owner.client.Jar.Cookies(signIn.Request.URL); len(left) > 0 {
		t.Errorf("signing out leaves the cookies %v", left)
	}
}

func TestBehindNginxWrongPasswordsHoldUpOnlyTheirOwnAddress(t *testing.T) {
	t.Parallel()
	s, nginx := serveBehindNginx(t)
	owner, forgetful := visitor{s, nginx.clientAt("127.0.0.2", "Origin", proxiedURL)}, nginx.clientAt("127.0.0.3", "Origin", proxiedURL)
	owner.mutate("auth.set_password", object{"token": s.printed(`/setup#(\w+)`), "password": ownerPassword})
	eventually(t, "the address is held up", func() bool {
		status, answer := send(t, forgetful, http.MethodPost, owner.address("auth.sign_in", nil), object{"name": "guest", "password": "not it"})
		return status == http.StatusTooManyRequests && strings.Contains(answer, "from this address")
	})
	owner.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
}
