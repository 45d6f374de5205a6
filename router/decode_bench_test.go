package router_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func BenchmarkDecoding(b *testing.B) {
	r, ctx := build(b, router.Routes{"p": accepts[order]()}, nil), as(b, "")
	input := []byte(`{"shop":"figs","limit":5,"rush":true,"tags":["ab","cd"],"lines":[{"item":"a"}]}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := r.Call(ctx, "p", input); err != nil {
			b.Fatal(err)
		}
	}
}
