package errorlog

import (
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	// TestPluginPrefix starts the name of a plugin that runs tests.
	TestPluginPrefix = plugin.ScratchPrefix + "test_"
	// TestRunnerPrefix starts the names of the functions that call tests.
	TestRunnerPrefix = "MCPTest_"
)

// fromTest reports whether a test caused the error, in its own code or in a plugin
// that it called. The test's result has such an error, so it is neither listed nor announced.
func (e Entry) fromTest() bool {
	return strings.Contains(e.Plugin, TestPluginPrefix) ||
		slices.ContainsFunc(e.Stack, func(frame string) bool { return strings.Contains(frame, "::"+TestRunnerPrefix) })
}
