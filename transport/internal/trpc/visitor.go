package trpc

import (
	"net/http"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// A visitor is whoever sent a request, with a good session or without.
type visitor struct {
	router.Caller
	signedIn bool
}

// identify returns the holder of the request's session. Without a good one the
// caller is anonymous, and can still reach the procedure that signs in.
func (d *api) identify(req *http.Request) (visitor, error) {
	anonymous := visitor{Caller: router.Caller{Address: d.site.ClientAddress(req)}}
	cookies := req.CookiesNamed(cookieName(req))
	if len(cookies) == 0 {
		return anonymous, nil
	}
	caller, err := d.opts.SessionCaller(req.Context(), cookies[0].Value)
	switch {
	case err == nil:
		web.Recognize(req)
		caller.Address = anonymous.Address
		return visitor{Caller: caller, signedIn: true}, nil
	case router.AsError(err).Code == router.Unauthorized:
		return anonymous, nil
	}
	return anonymous, err
}

// mayTry keeps a forgotten guard from letting the world change anything. Where
// there is a guard, it decides.
func (v visitor) mayTry(p *router.Procedure) error {
	if v.signedIn || p.IsGuarded() || p.Kind() != router.KindMutation {
		return nil
	}
	return router.Errorf(router.Unauthorized, "sign in first: %s has no guard, such as router.Public, that lets a visitor in", p.Path())
}
