package web

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var errNoPage = router.Errorf(router.NotFound, "there is nothing at this address")

type pages struct{ files fs.FS }

func (p pages) serve(c echo.Context) error {
	req := c.Request()
	if p.files == nil {
		return errNoPage
	}
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		return WrongMethod(c, "GET, HEAD")
	}
	name := strings.TrimPrefix(path.Clean(req.URL.Path), "/")
	content, err := fs.ReadFile(p.files, name)
	// Clients probe /.well-known for OAuth settings, and take any 200 for an answer.
	if err != nil && path.Ext(name) == "" && !strings.HasPrefix(name+"/", ".well-known/") {
		// The page's own script draws what such an address stands for.
		name = "index.html"
		content, err = fs.ReadFile(p.files, name)
	}
	if err != nil {
		return errNoPage
	}
	// Embedded files have no times, so a browser checks its copy by content.
	c.Response().Header().Set("Cache-Control", "no-cache")
	c.Response().Header().Set("Etag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(c.Response(), req, name, time.Time{}, bytes.NewReader(content))
	return nil
}
