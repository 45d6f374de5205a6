package router_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type place struct {
	Shop string `json:"shop,omitempty" validate:"omitempty,max=5"`
}

type line struct {
	Item string `json:"item" validate:"required"`
}

type order struct {
	place
	Limit  int            `json:"limit,omitempty" validate:"omitempty,min=1,max=500"`
	Mode   string         `json:"mode,omitempty" validate:"omitempty,oneof=post 'by hand'"`
	Street *string        `json:"street,omitempty" validate:"required_if=Mode post"`
	Rush   *bool          `json:"rush,omitempty"`
	Tags   []string       `json:"tags,omitempty" validate:"max=2,dive,min=2"`
	Lines  []line         `json:"lines,omitempty"`
	Counts map[string]int `json:"counts,omitempty" validate:"dive,gte=0"`
	Since  time.Time      `json:"since,omitzero"`
	Mail   string         `json:"mail,omitempty" validate:"omitempty,email"`
	Extra  router.Object  `json:"extra,omitempty"`
	Note   router.JSON    `json:"note,omitempty"`
}

const orderFields = "known fields: shop, limit, mode, street, rush, tags, lines, counts, since, mail, extra, note"

// decodings maps an input to its echo, or to its refusal. No refusal may hold "s3cret".
var decodings = map[string]string{
	``:                                     `{}`,
	` {"shop": "<é>", "rush": false} `:     `{"shop":"<é>","rush":false}`,
	`{"limit": 5.0}`:                       `{"limit":5}`,
	`{"limit": 1e2}`:                       `{"limit":100}`,
	`{"mode": "post", "street": ""}`:       `{"mode":"post","street":""}`,
	`{"extra": {"id": 76561197960287930}}`: `{"extra":{"id":76561197960287930}}`,
	`{"extra": " {\"a\": null}"}`:          `{"extra":{"a":null}}`,
	`{"note": [null, 1]}`:                  `{"note":[null,1]}`,
	`{"note": null}`:                       `{"note":null}`,
	`{"since": "2026-01-02T03:04:05Z"}`:    `{"since":"2026-01-02T03:04:05Z"}`,

	`{"limit": null, "rush": null, "tags": null, "since": null}`:                             `{}`,
	`{"limit": 0, "mode": "", "since": "", "mail": "", "rush": "", "tags": "", "extra": ""}`: `{}`,
	`{"limit": "5", "rush": "true"}`:                                                         `{"limit":5,"rush":true}`,
	`{"shop": 40, "street": 0.50, "tags": [true]}`:                                           `{"shop":"40","street":"0.50","tags":["true"]}`,
	`{"tags": "[\"ab\"]", "counts": " {\"a\": \"1\"}"}`:                                      `{"tags":["ab"],"counts":{"a":1}}`,
	`{"lines": ["{\"item\": 1}"]}`:                                                           `{"lines":[{"item":"1"}]}`,
	`{"shop": "[1]", "note": "5"}`:                                                           `{"shop":"[1]","note":"5"}`,
	`{"toolCallId": "call_1", "action": "sendMessage", "sessionId": "a", "chatInput": "hi"}`: `{}`,

	`{"limt": 5}`:                      `BAD_REQUEST limt: unknown field; did you mean limit? ` + orderFields,
	`{"action": "delete"}`:             `BAD_REQUEST action: unknown field; ` + orderFields,
	`{"dryRun": null}`:                 `BAD_REQUEST dryRun: unknown field; ` + orderFields,
	`{"lines": [{"toolCallId": "a"}]}`: `BAD_REQUEST lines[0].toolCallId: unknown field; known fields: item`,
	`{"limit": "501"}`:                 `BAD_REQUEST limit: must be at most 500`,
	`{"limit": "null"}`:                `BAD_REQUEST limit: must be an integer`,
	`{"limit": false}`:                 `BAD_REQUEST limit: must be an integer`,
	`{"rush": 1}`:                      `BAD_REQUEST rush: must be true or false`,
	`{"tags": "ab,cd"}`:                `BAD_REQUEST tags: must be an array`,
	`{"street": 76561197960287930}`:    `BAD_REQUEST street: must be a string`,
	`{"street": {"a": 1}}`:             `BAD_REQUEST street: must be a string`,
	`{"mode": "post", "street": null}`: `BAD_REQUEST street: is required (if Mode post)`,
	`"{}"`:                             `BAD_REQUEST input: must be an object`,
	`{"shop": "s3cret"}`:               `BAD_REQUEST shop: must have at most 5 characters`,
	`{"Shop": "a"}`:                    `BAD_REQUEST Shop: unknown field; did you mean shop? ` + orderFields,
	`{"place": "s3cret"}`:              `BAD_REQUEST place: unknown field; ` + orderFields,
	`{"limit": 501}`:                   `BAD_REQUEST limit: must be at most 500`,
	`{"limit": -1}`:                    `BAD_REQUEST limit: must be at least 1`,
	`{"limit": 1.5}`:                   `BAD_REQUEST limit: must be an integer`,
	`{"limit": "s3cret"}`:              `BAD_REQUEST limit: must be an integer`,
	`{"limit": 1e30}`:                  `BAD_REQUEST limit: is out of range`,
	`{"tags": [null]}`:                 `BAD_REQUEST tags[0]: must be a string, not null`,
	`{"lines": [{"item": null}]}`:      `BAD_REQUEST lines[0].item: must be a string, not null`,
	`{"mode": "s3cret"}`:               `BAD_REQUEST mode: must be one of post, by hand`,
	`{"mode": "post"}`:                 `BAD_REQUEST street: is required (if Mode post)`,
	`{"tags": ["ab", "c"]}`:            `BAD_REQUEST tags[1]: must have at least 2 characters`,
	`{"tags": ["ab", "cd", "ef"]}`:     `BAD_REQUEST tags: must have at most 2 items`,
	`{"lines": [{"item": "a"}, {}]}`:   `BAD_REQUEST lines[1].item: is required`,
	`{"lines": [{"item": ""}]}`:        `BAD_REQUEST lines[0].item: must not be empty`,
	`{"counts": {"figs": -1}}`:         `BAD_REQUEST counts.figs: must be at least 0`,
	`{"since": "s3cret"}`:              `BAD_REQUEST since: must be a time such as 2006-01-02T15:04:05Z`,
	`{"mail": "s3cret"}`:               `BAD_REQUEST mail: must satisfy email`,
	`{"extra": "{} s3cret"}`:           `BAD_REQUEST extra: must be an object, or a string that holds one`,
	`{"extra": "null"}`:                `BAD_REQUEST extra: must be an object, or a string that holds one`,
	`["s3cret"]`:                       `BAD_REQUEST input: must be an object`,
	`null`:                             `BAD_REQUEST input: must be an object, not null`,
	`{"shop": s3cret}`:                 `PARSE_ERROR input: not valid JSON at byte 10`,
	`{} {}`:                            `PARSE_ERROR input: not valid JSON at byte 4`,
}

func TestDecoding(t *testing.T) {
	t.Parallel()
	r := build(t, router.Routes{"p": router.Query(echo[order])}, nil)
	for input, want := range decodings {
		if got := outcome(r.Call(as(t, ""), "p", []byte(input))); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
	}
	deep := `{"note":` + strings.Repeat("[", 1e6)
	if got := outcome(r.Call(as(t, ""), "p", []byte(deep))); !strings.HasPrefix(got, "PARSE_ERROR") {
		t.Errorf("endless nesting: got %s", got)
	}
}

func FuzzDecoding(f *testing.F) {
	for input := range decodings {
		f.Add([]byte(input))
	}
	r := build(f, router.Routes{"p": router.Query(echo[order])}, nil)
	f.Fuzz(func(t *testing.T, input []byte) {
		output, err := r.Call(as(t, ""), "p", input)
		if err != nil {
			if code := router.AsError(err).Code; code != router.BadRequest && code != router.ParseError {
				t.Fatalf("%s: %v", code, router.AsError(err).Cause)
			}
			return
		}
		if !json.Valid(output) {
			t.Fatalf("the output is not JSON: %s", output)
		}
	})
}
