package router_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func Example() {
	type page struct {
		Limit int `json:"limit" default:"20" validate:"min=1,max=500"`
	}
	type searchInput struct {
		page
		Word string `json:"word" validate:"required" jsonschema_description:"What to look for."`
	}
	type found struct {
		Titles []string `json:"titles"`
	}
	search := func(context.Context, searchInput) (found, error) { return found{}, nil }

	r, err := router.New(router.Routes{
		"books": router.Routes{"search": router.Query(search)},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}

	ctx := router.WithCaller(context.Background(), router.Caller{Name: "reader"})
	output, _ := r.Call(ctx, "books.search", []byte(`{"word": "whale"}`))
	fmt.Println(string(output))
	_, err = r.Call(ctx, "books.search", []byte(`{"word": "whale", "limit": 501}`))
	fmt.Println(err)
	fmt.Println(string(r.Procedures()[0].InputSchema()))
	// Output:
	// {"titles":[]}
	// limit: must be at most 500
	// {"properties":{"limit":{"type":"integer","maximum":500,"minimum":1,"default":20},"word":{"type":"string","minLength":1,"description":"What to look for."}},"additionalProperties":false,"type":"object","required":["word"]}
}
