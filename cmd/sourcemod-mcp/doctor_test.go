package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestDoctorRunsOnADamagedDatabase(t *testing.T) {
	t.Parallel()
	const pageBytes = 4096
	databaseOf := func(config string) string {
		return filepath.Join(filepath.Dir(config), "sourcemod-mcp-data", "sourcemod-mcp.db")
	}
	first := writeConfig(t, nil)
	createKey(t, first, "agent", "admin")
	sound := []byte(fileText(t, databaseOf(first)))

	damaged := map[string][]byte{"text": []byte("this file is not a database at all"), "cut short": sound[:len(sound)/2]}
	for page := 0; page < len(sound)/pageBytes; page += 9 {
		data := bytes.Clone(sound)
		copy(data[page*pageBytes:], bytes.Repeat([]byte{0xA5}, pageBytes))
		damaged["page "+strconv.Itoa(page)] = data
	}
	for name, data := range damaged {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := writeConfig(t, nil)
			putFile(t, databaseOf(config), string(data))
			runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  database", "move sourcemod-mcp.db", "OK    cfg folder")
		})
	}

	putFile(t, databaseOf(first), string(damaged["text"]))
	runProgram(t, "call", "servers_list", "--config", first).want(t, exitFailure, "is damaged", "move sourcemod-mcp.db")
	runProgram(t, "doctor", first).want(t, exitFailure, "FAIL  database")
	if fileText(t, databaseOf(first)) != string(damaged["text"]) {
		t.Error("the damaged file was changed")
	}
	if err := os.Rename(databaseOf(first), filepath.Join(t.TempDir(), "damaged.db")); err != nil {
		t.Fatal(err)
	}
	runProgram(t, "doctor", first).want(t, exitFailure, "OK    database")
}
