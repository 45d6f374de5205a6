package transport

import (
	"cmp"
	"net/http"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// cookieName holds the port, because browsers share cookies between a host's ports.
func cookieName(req *http.Request) string {
	return "session_" + cmp.Or(hostOf(req).Port(), "default")
}

func (d *trpcDoor) cookie(req *http.Request, session router.Session) *http.Cookie {
	cookie := &http.Cookie{
		Name:     cookieName(req),
		Value:    session.Token,
		Path:     trpcPath,
		Expires:  session.Expires,
		HttpOnly: true,
		Secure:   d.site.encrypted(req),
		SameSite: http.SameSiteStrictMode,
	}
	if session.Token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// identify returns the holder of the request's session. Without a good one the
// caller is anonymous, and can still reach the procedure that signs in.
func (d *trpcDoor) identify(req *http.Request) (router.Caller, error) {
	anonymous := router.Caller{Address: d.site.clientAddress(req)}
	cookies := req.CookiesNamed(cookieName(req))
	if len(cookies) == 0 {
		return anonymous, nil
	}
	caller, err := d.auth.SessionCaller(req.Context(), cookies[0].Value)
	if err != nil && router.AsError(err).Code == router.Unauthorized {
		return anonymous, nil
	}
	caller.Address = anonymous.Address
	return caller, err
}
