package web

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

// A Site knows the addresses under which the doors are meant to be reached.
type Site struct {
	public      *url.URL // nil without a reverse proxy
	crossOrigin *http.CrossOriginProtection
}

// NewSite returns the site at publicURL, which is empty without a reverse proxy.
func NewSite(publicURL string) (*Site, error) {
	s := &Site{crossOrigin: http.NewCrossOriginProtection()}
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
func (s *Site) protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		for name, values := range securityHeaders {
			header[name] = values[:1:1]
		}
		// A DNS rebinding attack arrives under the attacker's own name, never under an IP address.
		host := HostOf(c.Request()).Hostname()
		if _, err := netip.ParseAddr(host); err != nil && !strings.EqualFold(host, "localhost") && !s.isPublic(host) {
			return router.Errorf(router.Forbidden,
				"the host %.80q is not served here; use localhost or an IP address, or configure it as the public URL", host)
		}
		return next(c)
	}
}

// HostOf returns the host and port that a request names.
func HostOf(req *http.Request) *url.URL { return &url.URL{Host: req.Host} }

func (s *Site) isPublic(host string) bool {
	return s.public != nil && strings.EqualFold(host, s.public.Hostname())
}

// IsCrossOrigin reports whether a page of another origin sent req. A GET counts
// too: a page on another port of this host sends it with our cookie.
func (s *Site) IsCrossOrigin(req *http.Request) bool {
	return s.crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: req.Host, URL: req.URL, Header: req.Header}) != nil
}

// Encrypted reports whether the client's own connection uses TLS.
func (s *Site) Encrypted(req *http.Request) bool {
	if req.TLS != nil {
		return true
	}
	viaProxy := s.isPublic(HostOf(req).Hostname()) || s.forwardedFor(req) != ""
	return viaProxy && s.public.Scheme == "https"
}

// ClientAddress returns the IP address that a request came from.
func (s *Site) ClientAddress(req *http.Request) string {
	if forwarded := s.forwardedFor(req); forwarded != "" {
		return forwarded
	}
	host, _, _ := net.SplitHostPort(req.RemoteAddr)
	return host
}

// forwardedFor returns the address that our own proxy added, which is the
// last. The ones before it are the client's word.
func (s *Site) forwardedFor(req *http.Request) string {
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
