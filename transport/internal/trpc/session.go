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

// identify returns the holder of the request's session. Without a good one the
// caller is anonymous, and can still reach the procedure that signs in.
func (d *api) identify(req *http.Request) (router.Caller, error) {
	anonymous := router.Caller{Address: d.site.ClientAddress(req)}
	cookies := req.CookiesNamed(cookieName(req))
	if len(cookies) == 0 {
		return anonymous, nil
	}
	caller, err := d.opts.SessionCaller(req.Context(), cookies[0].Value)
	if err != nil && router.AsError(err).Code == router.Unauthorized {
		return anonymous, nil
	}
	caller.Address = anonymous.Address
	return caller, err
}
