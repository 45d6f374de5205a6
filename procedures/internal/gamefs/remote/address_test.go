package remote_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"sftp://owner.1a2b@host:2022/tf", "ftps://a%40b:hush@[::1]/my%20game/../tf/", "ftp://me@host", "http://me@host"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, _, err := remote.ParseURL(text)
		if err != nil {
			return
		}
		// init writes this form into the config.
		if again, password, err := remote.ParseURL(address.String()); err != nil || again != address || password != "" {
			t.Errorf("%#v is written as %s, which reads as %#v with the password %q (%v)", address, address, again, password, err)
		}
	})
}
