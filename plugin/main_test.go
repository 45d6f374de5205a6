package plugin_test

import (
	"flag"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// Flags are parsed later, so those on the command line still win. The tests
	// mostly wait for game frames, so more of them run at once than there are cores.
	for name, value := range map[string]string{"rapid.seed": "1", "test.parallel": "8"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m)
}
