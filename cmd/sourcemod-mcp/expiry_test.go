package main

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// letPass brings every stored expiry nearer, since a test can neither wait for days nor set the clock.
func letPass(t *testing.T, config string, span time.Duration) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(filepath.Dir(config), "sourcemod-mcp-data", "sourcemod-mcp.db")+"?_pragma=busy_timeout(60000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, update := range []string{
		`UPDATE sessions SET expires_at = expires_at - ?`,
		`UPDATE api_keys SET expires_at = expires_at - ?`,
		`UPDATE accounts SET link_expires_at = link_expires_at - ?`,
	} {
		if _, err := db.ExecContext(t.Context(), update, span.Milliseconds()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLinksKeysAndSessionsExpireInARunningServer(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	s := startServe(t, config)
	owner := s.setUp()
	_, link, _ := strings.Cut(owner.mutate("accounts.create", object{"name": "guest", "role": "viewer"})["url"].(string), "#")
	weekly := bearer(owner.mutate("keys.create", object{"name": "weekly", "role": "viewer", "expiresInDays": 7})["key"].(string))
	lasting := createKey(t, config, "lasting", "viewer")
	stream := owner.subscribe("events.stream", nil)

	const day = 24 * time.Hour
	var passed time.Duration
	for _, step := range []struct {
		age  time.Duration
		want string
	}{
		{day - time.Hour, "link weekly session lasting"},
		{day, "weekly session lasting"},
		{7*day - time.Hour, "weekly session lasting"},
		{7 * day, "session lasting"},
		{30*day - time.Hour, "session lasting"},
		{30 * day, "lasting"},
	} {
		letPass(t, config, step.age-passed)
		passed = step.age
		var working []string
		note := func(name string, status int) {
			if status == http.StatusOK {
				working = append(working, name)
			} else if status != http.StatusUnauthorized {
				t.Errorf("after %v, the %s gets %d", passed, name, status)
			}
		}
		status, _ := send(t, http.DefaultClient, http.MethodPost, owner.address("auth.check_link", nil), object{"token": link})
		note("link", status)
		note("weekly", s.knock(&http.Client{Transport: weekly}))
		status, _ = send(t, owner.client, http.MethodGet, owner.address("keys.list", nil), nil)
		note("session", status)
		note("lasting", s.knock(&http.Client{Transport: lasting}))
		if got := strings.Join(working, " "); got != step.want {
			t.Errorf("after %v, these work: %s; want %s", passed, got, step.want)
		}
	}

	if event, data := stream.read(); event != "serialized-error" || !strings.Contains(data, "the session has ended") {
		t.Errorf("the session's open stream gave %q %s", event, data)
	}
	status, answer := send(t, http.DefaultClient, http.MethodPost, owner.address("auth.set_password", nil), object{"token": link, "password": ownerPassword})
	if status != http.StatusUnauthorized || !strings.Contains(answer, "expired") {
		t.Errorf("using the link gives %d %s", status, answer)
	}
	runProgram(t, "key", "list", "--config", config).want(t, 0, "expired")
	owner.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	owner.query("keys.list", nil)
}
