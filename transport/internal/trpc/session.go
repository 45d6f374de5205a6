package trpc

import (
	"cmp"
	"net/http"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// cookieName holds the port, because browsers share cookies between a host's ports.
func cookieName(req *http.Request) string {
	return "session_" + cmp.Or(web.HostOf(req).Port(), "default")
}

func (d *api) cookie(req *http.Request, session router.Session) *http.Cookie {
	cookie := &http.Cookie{
		Name:     cookieName(req),
		Value:    session.Token,
		Path:     basePath,
		Expires:  session.Expires,
		HttpOnly: true,
		Secure:   d.site.Encrypted(req),
		SameSite: http.SameSiteStrictMode,
	}
	if session.Token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
