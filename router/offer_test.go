package router_test

import (
	"context"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestDecodeChecksAnInputAndRunsNothing(t *testing.T) {
	type note struct {
		Text  string `json:"text" validate:"required"`
		Stars int    `json:"stars,omitempty" default:"3"`
	}
	r, err := router.New(router.Routes{"add": router.Mutation(func(context.Context, note) (string, error) {
		t.Error("the handler ran")
		return "", nil
	})}, nil)
	if err != nil {
		t.Fatal(err)
	}
	add := r.Procedures()[0]
	if got, err := add.Decode([]byte(`{"text": "milk"}`)); got != (note{"milk", 3}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := add.Decode(nil); got != nil || err == nil || err.Error() != "text: is required" {
		t.Errorf("an empty input gave %v, %v", got, err)
	}
}
