package access

import (
	"regexp"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// namePattern is slow to compile, and most processes never need it.
var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN]([\pL\pM\pN_.@ -]*[\pL\pM\pN])?$`)
})

// checkName keeps out what would garble a terminal, pass for another name in a list, or give away a secret.
func checkName(name string) error {
	switch {
	case secret.Issued.MatchString(name):
		return router.Errorf(router.BadRequest, "name: must not be a key or a link's token, since names are shown and recorded")
	case !namePattern().MatchString(name):
		return router.Errorf(router.BadRequest, "name: must start and end with a letter or digit, with only those, spaces and _.@- between")
	}
	return nil
}
