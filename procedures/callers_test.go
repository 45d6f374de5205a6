package procedures_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

func TestPanelURL(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, public, want string }{
		{"127.0.0.1", "", "http://127.0.0.1:8080"},
		{"0.0.0.0", "", "http://127.0.0.1:8080"},
		{"::1", "", "http://[::1]:8080"},
		{"127.0.0.1", "https://panel.example.com/", "https://panel.example.com"},
	} {
		var config procedures.Config
		config.HTTP.Host, config.HTTP.Port, config.HTTP.PublicURL = c.host, 8080, c.public
		if got := config.PanelURL(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
