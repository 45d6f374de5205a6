package setup

import (
	"strings"
	"testing"
)

func FuzzStartParameters(f *testing.F) {
	f.Add("port=\"27016\" # a\nservercfg='$a b.cfg'\nstartparameters=\"-port ${port} +rcon_password \\\"a \\$b\\\" ${startparameters}\"\n")
	f.Fuzz(func(t *testing.T, settings string) {
		variables := map[string]string{}
		assign(variables, settings)
		line := expand("startparameters", variables, nil)
		for name, value := range parseOptions(line) {
			if !strings.Contains(line, name) || !strings.Contains(line, value) {
				t.Errorf("%q has the option %q = %q", line, name, value)
			}
		}
	})
}
