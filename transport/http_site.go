package transport

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var securityHeaders = http.Header{
	"Content-Security-Policy": {"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
		"connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
	"Cache-Control":                {"no-store"},
	"Cross-Origin-Opener-Policy":   {"same-origin"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
	"Referrer-Policy":              {"same-origin"},
	"X-Content-Type-Options":       {"nosniff"},
	"X-Frame-Options":              {"DENY"},
}

// A site knows the addresses under which the doors are meant to be reached.
type site struct {
	public      *url.URL // nil without a reverse proxy
	crossOrigin *http.CrossOriginProtection
}

func newSite(publicURL string) (*site, error) {
	s := &site{crossOrigin: http.NewCrossOriginProtection()}
	if publicURL == "" {
		return s, nil
	}
	origin := strings.ToLower(strings.TrimSuffix(publicURL, "/"))
	public, err := url.Parse(origin)
	if err != nil || public.Scheme != "http" && public.Scheme != "https" || s.crossOrigin.AddTrustedOrigin(origin) != nil {
		return nil, fmt.Errorf("the public URL %q must be a scheme and a host with no path, such as https://admin.example.com", publicURL)
	}
	s.public = public
	return s, nil
}

// protect sets the security headers, and refuses a foreign Host.
func (s *site) protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		for name, values := range securityHeaders {
			header[name] = values[:1:1]
		}
		// A DNS rebinding attack arrives under the attacker's own name, never under an IP address.
		host := hostOf(c.Request()).Hostname()
		if _, err := netip.ParseAddr(host); err != nil && !strings.EqualFold(host, "localhost") && !s.isPublic(host) {
			return router.Errorf(router.Forbidden,
				"the host %.80q is not served here; use localhost or an IP address, or configure it as the public URL", host)
		}
		return next(c)
	}
}

func hostOf(req *http.Request) *url.URL { return &url.URL{Host: req.Host} }

func (s *site) isPublic(host string) bool {
	return s.public != nil && strings.EqualFold(host, s.public.Hostname())
}

// isCrossOrigin reports whether a page of another origin sent req. A GET counts
// too: a page on another port of this host sends it with our cookie.
func (s *site) isCrossOrigin(req *http.Request) bool {
	return s.crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: req.Host, URL: req.URL, Header: req.Header}) != nil
}

// encrypted reports whether the client's own connection uses TLS.
func (s *site) encrypted(req *http.Request) bool {
	if req.TLS != nil {
		return true
	}
	viaProxy := s.isPublic(hostOf(req).Hostname()) || s.forwardedFor(req) != ""
	return viaProxy && s.public.Scheme == "https"
}

// clientAddress returns the IP address that a request came from.
func (s *site) clientAddress(req *http.Request) string {
	if forwarded := s.forwardedFor(req); forwarded != "" {
		return forwarded
	}
	host, _, _ := net.SplitHostPort(req.RemoteAddr)
	return host
}

// forwardedFor returns the address that our own proxy added, which is the
// last. The ones before it are the client's word.
func (s *site) forwardedFor(req *http.Request) string {
	if s.public == nil {
		return ""
	}
	if peer, err := netip.ParseAddrPort(req.RemoteAddr); err != nil || !peer.Addr().IsLoopback() {
		return ""
	}
	list := strings.Join(req.Header.Values(echo.HeaderXForwardedFor), ",")
	last, err := netip.ParseAddr(strings.TrimSpace(list[strings.LastIndex(list, ",")+1:]))
	if err != nil {
		return ""
	}
	return last.Unmap().String()
}
