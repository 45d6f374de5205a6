package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxRedirects = 10

// Download is [Unpack] for an HTTPS address. A nil transport is the default one.
func Download(ctx context.Context, transport http.RoundTripper, dir, address, wantSHA256 string) (Archive, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	switch {
	case err != nil || request.URL.Scheme != "https" || request.URL.Host == "":
		return Archive{}, router.Errorf(router.BadRequest, "url: must be an address that starts with https://")
	case request.URL.User != nil:
		return Archive{}, router.Errorf(router.BadRequest, "url: must hold no user name or password; download the file, and give its path")
	}
	request.Header.Set("Accept-Encoding", "identity") // else a .tar.gz may arrive inflated, with another checksum
	response, err := (&http.Client{Transport: transport, CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return Archive{}, explainRequest(ctx, err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return Archive{}, router.Errorf(router.PreconditionFailed, "url: %s answered %d %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > MaxBytes:
		return Archive{}, tooLarge("the download is larger than %d MiB", MaxBytes>>20)
	}
	_, params, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition")) // it is often absent
	name := path.Base(strings.ReplaceAll(cmp.Or(params["filename"], strings.Trim(request.URL.Path, "/"), request.URL.Hostname()), `\`, "/"))
	total := float64(max(response.ContentLength, 0))
	report := func(done int64) {
		router.ReportProgress(ctx, router.Progress{Done: float64(done), Total: total, Message: "downloading"})
	}
	return Unpack(ctx, dir, name, &counted{Reader: response.Body, report: report}, wantSHA256)
}

// explainRequest leaves out the address, whose query may hold a token.
func explainRequest(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if isExplained(ctx, err) {
		return err
	}
	return router.Errorf(router.PreconditionFailed, "url: the download failed: %v", err)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case next.URL.Scheme != "https":
		return router.Errorf(router.BadRequest, "url: it redirects to %s://%s, which is not HTTPS", next.URL.Scheme, next.URL.Host)
	case len(earlier) > maxRedirects:
		return router.Errorf(router.PreconditionFailed, "url: it redirects more than %d times", maxRedirects)
	}
	next.Header.Del("Referer") // the earlier address may hold a token
	return nil
}

// A counted reader reports how much has been read, once a second.
type counted struct {
	io.Reader
	report   func(done int64)
	done     int64
	reported time.Time
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.done += int64(n); time.Since(c.reported) >= time.Second {
		c.reported = time.Now()
		c.report(c.done)
	}
	return n, err
}
