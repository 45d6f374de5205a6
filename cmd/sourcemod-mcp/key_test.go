package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestKeyCommands(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	key := func(args ...string) outcome {
		return runProgram(t, append(append([]string{"key"}, args...), "--config", config)...)
	}
	created := key("create", "laptop", "--role", "admin").want(t, 0).stdout
	if !regexp.MustCompile(`^smcp_[A-Z2-7]{26}\n$`).MatchString(created) {
		t.Fatalf("stdout is %q, want a key alone", created)
	}
	key("create", "stats", "--role", "viewer", "--server", "default", "--expires-in-days", "1").want(t, 0)

	key("create", "laptop", "--role", "viewer").want(t, exitFailure, `already a key named "laptop"`)
	key("create", "x", "--role", "root").want(t, exitFailure, "viewer, moderator, admin")
	key("create", "x", "--role", "viewer", "--expires-in-days", "0").want(t, exitFailure, "at least 1")
	key("create", "x").want(t, exitUsage, "--role")

	listed := strings.Join(strings.Fields(key("list").want(t, 0).stdout), " ")
	want := ` laptop ` + created[:9] + `\.\.\. admin owner all never never stats smcp_\w{4}\.\.\. viewer owner default never \d{4}-`
	if !regexp.MustCompile(want).MatchString(listed) {
		t.Errorf("the list is %s", listed)
	}
	key("delete", "laptop").want(t, 0)
	key("delete", "laptop").want(t, exitFailure, "no key of that name")
}

func TestAKeyDeletedOnTheCommandLineIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	key := createKey(t, config, "bot", "viewer")
	agent := &http.Client{Transport: key}
	s := startServe(t, config)
	if status := s.knock(agent); status != http.StatusOK {
		t.Fatalf("the key gets %d", status)
	}
	activity := s.setUp().subscribe("activity.watch", nil)

	runProgram(t, "key", "delete", "bot", "--config", config).want(t, 0)
	if status := s.knock(agent); status != http.StatusUnauthorized {
		t.Errorf("the deleted key gets %d", status)
	}
	if entry := activity.next(); entry["procedure"] != "keys.delete" || entry["device"] != "cli" {
		t.Errorf("the deletion is audited as %v", entry)
	}
	if entry := activity.next(); entry["outcome"] != "refused" || entry["address"] != "127.0.0.1" {
		t.Errorf("the refusal is audited as %v", entry)
	}
	if output := fileText(t, s.output); strings.Contains(output, string(key)) || strings.Contains(output, ownerPassword) {
		t.Error("serve printed a secret")
	}
}
