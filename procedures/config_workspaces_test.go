package procedures

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAddingAWorkspaceKeepsTheRestOfTheText(t *testing.T) {
	folder := t.TempDir()
	for before, after := range map[string]string{
		`{}`: "{\n  \"workspaces\": [NEW]}",
		"\ufeff{\r\n  \"//\": \"a note\",\r\n  \"rcon\": {\"port\": \"1\"}\r\n}\r\n": "{\r\n  \"//\": \"a note\",\r\n  \"rcon\": {\"port\": \"1\"},\r\n  \"workspaces\": [NEW]\r\n}\r\n",
		`{"_old": {"workspaces": []}, "workspaces" : [ "~/a" ] , "dataDir": "d"}`:    `{"_old": {"workspaces": []}, "workspaces" : ["~/a",NEW] , "dataDir": "d"}`,
		`{"workspaces": null}`: `{"workspaces": [NEW]}`,
		`{"workspaces": ""}`:   `{"workspaces": [NEW]}`,
	} {
		file := filepath.Join(t.TempDir(), "config.json")
		putFile(t, file, before)
		added, err := AddWorkspaces(t.Context(), file, folder, folder+"/")
		got, _ := os.ReadFile(file)
		if want := strings.Replace(after, "NEW", strconv.Quote(folder), 1); err != nil || len(added) != 1 || string(got) != want {
			t.Errorf("added %q (%v), and the file is\n%q, want\n%q", added, err, got, want)
		}
	}
}
