package main

import (
	"encoding/xml"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (w workshop) putTests(name, source string) (folder string) {
	folder = filepath.Join(w.game.GameDir, "addons", "sourcemod", "scripting", "shop")
	putFile(w.t, filepath.Join(folder, name), "#include <testing>\n"+source)
	return folder
}

func TestLiveTestCommand(t *testing.T) {
	w := newWorkshop(t)
	folder := w.putTests("price_test.sp", `public void Test_Adds() { PrintToServer("<&\x01>"); }
public void Test_Price() { AssertStrEq("name", "<hat>", "cap"); }
`)
	junit := filepath.Join(t.TempDir(), "reports", "junit.xml")
	written := func() (report junitReport) {
		t.Helper()
		if err := xml.Unmarshal([]byte(fileText(t, junit)), &report); err != nil {
			t.Fatal(err)
		}
		return report
	}

	inFolder := command(t, "test", ".", "--config", w.config, "--junit", junit)
	inFolder.Dir = folder
	finish(t, inFolder).want(t, 1, "--- PASS: Test_Adds (0.", "    price_test.sp:3: name should be 'cap', got '<hat>'\n--- FAIL: Test_Price (0.", "\nFAIL\t.\t")
	report := written()
	if cases := report.Suites[0].Cases; report.Tests != 2 || report.Failures != 1 || cases[0].Failure != nil || cases[0].Output != "<&\uFFFD>\n" ||
		cases[1].Line != 3 || cases[1].Failure.Message != "name should be 'cap', got '<hat>'" {
		t.Errorf("the JUnit file is %s", fileText(t, junit))
	}

	runProgram(t, "test", "shop", "--filter", "adds", "--config", w.config).want(t, 0, "PASS\nok  \tshop\t")
	for _, args := range [][]string{{"shop", "--filter", "nothing"}, {"nope"}} {
		runProgram(t, append([]string{"test", "--config", w.config, "--junit", junit}, args...)...).want(t, 1)
		if report := written(); report.Tests != 1 || report.Failures != 1 {
			t.Errorf("for %q the JUnit file is %s", args, fileText(t, junit))
		}
	}
	if left := w.traces(); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestLiveTestsLeaveNothingAfterAKill(t *testing.T) {
	w := newWorkshop(t)
	folder := w.putTests("slow_test.sp", `public void Test_Slow() { PrintToServer("waiting"); MCP_Wait(600.0); }`)
	session, program := connectStdio(t, w.config)
	go session.CallTool(t.Context(), &mcp.CallToolParams{Name: "run_tests", Arguments: object{"path": folder}}) //nolint:errcheck // the kill ends it
	w.game.WaitForOutput("waiting")
	w.kill(session, program)

	eventually(t, "the tests' plugin has removed itself, and only our note of it is left", func() bool { return len(w.traces()) == 1 })
	runProgram(t, "call", "list_scratch", "--config", w.config).want(t, 0, `"count": 0`)
	if left := w.traces(); left != nil {
		t.Errorf("left behind: %q", left)
	}
}
