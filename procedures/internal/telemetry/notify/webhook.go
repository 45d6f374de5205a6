package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const postTimeout = 15 * time.Second

// A Webhook is an address at Discord or Slack, or at a service that imitates Slack's. It is a secret.
type Webhook string

// Check returns what is wrong with the address, without repeating it.
func (w Webhook) Check() error {
	if u, err := url.Parse(string(w)); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return errors.New("must be a webhook's whole address, starting with https://")
	}
	return nil
}

// isDiscord goes by the path, since Discord has several hosts. A path that ends in /slack takes Slack's form.
func (w Webhook) isDiscord() bool {
	u, err := url.Parse(string(w))
	return err == nil && strings.HasPrefix(u.Path, "/api/") && strings.Contains(u.Path, "/webhooks/") && !strings.HasSuffix(u.Path, "/slack")
}

// inert keeps text from mentioning anyone at any service, and from leaving its code block,
// inside which no markup works. The invisible character is a zero-width space.
var inert = strings.NewReplacer("@", "@\u200b", "`", "'")

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (w Webhook) payload(text string) map[string]any {
	text = "```\n" + inert.Replace(text) + "\n```"
	if w.isDiscord() {
		return map[string]any{"content": text, "allowed_mentions": map[string]any{"parse": []string{}}}
	}
	return map[string]any{"text": slackEscapes.Replace(text), "unfurl_links": false, "unfurl_media": false}
}

// errRejected is for a post that would fail again.
var errRejected = errors.New("the service rejected it; check notify.url")

// post sends one message, and returns how long the service asks us to wait before the next.
func (w Webhook) post(ctx context.Context, client *http.Client, text string) (wait time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body, _ := json.Marshal(w.payload(text)) // it is plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(w), bytes.NewReader(body))
	if err != nil {
		return 0, errRejected
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()

	wait = seconds(response.Header.Get("Retry-After"))
	if response.Header.Get("X-RateLimit-Remaining") == "0" {
		wait = max(wait, seconds(response.Header.Get("X-RateLimit-Reset-After")))
	}
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return wait, fmt.Errorf("HTTP %d", status)
	case status >= http.StatusMultipleChoices:
		return wait, fmt.Errorf("HTTP %d: %w", status, errRejected)
	}
	return wait, nil
}

func seconds(header string) time.Duration {
	n, _ := strconv.ParseFloat(header, 64) // no number asks for no wait
	return time.Duration(min(n, 24*60*60) * float64(time.Second))
}
