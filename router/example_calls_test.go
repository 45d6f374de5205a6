package router_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func mustBuild(routes router.Routes, middleware ...router.Middleware) *router.Router {
	r, err := router.New(routes, &router.Options{Middleware: middleware})
	if err != nil {
		log.Fatal(err)
	}
	return r
}

func callerWith(role string) context.Context {
	return router.WithCaller(context.Background(), router.Caller{ID: "1", Name: "Ishmael", Role: role})
}

func show(output []byte, err error) {
	if err != nil {
		fmt.Println(router.AsError(err).Code, err)
		return
	}
	fmt.Println(string(output))
}

func ExampleGuard() {
	librarian := router.Guard(func(c router.Caller) error {
		if c.Role != "librarian" {
			return router.Errorf(router.Forbidden, "only a librarian may do that")
		}
		return nil
	})
	open := func(context.Context, struct{}) (string, error) { return "The doors are open.", nil }
	r := mustBuild(router.Routes{"open": router.Mutation(open, librarian)})

	show(r.Call(callerWith("librarian"), "open", nil))
	show(r.Call(callerWith("reader"), "open", nil))
	// Output:
	// "The doors are open."
	// FORBIDDEN only a librarian may do that
}

// This middleware charges each call the price that its procedure carries as meta.
func ExampleMiddleware() {
	type price int
	credit := price(5)
	charge := func(next router.Handler) router.Handler {
		return func(ctx context.Context, call *router.Call) (any, error) {
			cost, _ := router.MetaOf[price](call.Procedure)
			if cost > credit {
				return nil, router.Errorf(router.TooManyRequests, "%s costs %d, and %s has %d", call.Procedure.Path(), cost, call.Caller.Name, credit)
			}
			credit -= cost
			return next(ctx, call)
		}
	}
	photocopy := func(context.Context, struct{}) (string, error) { return "a copy", nil }
	r := mustBuild(router.Routes{"photocopy": router.Mutation(photocopy, router.Meta(price(3)))}, charge)

	show(r.Call(callerWith("reader"), "photocopy", nil))
	show(r.Call(callerWith("reader"), "photocopy", nil))
	// Output:
	// "a copy"
	// TOO_MANY_REQUESTS photocopy costs 3, and Ishmael has 2
}

func ExampleSubscription() {
	type resumeInput struct {
		// A client that reconnects sends the last ID that it saw.
		After int `json:"lastEventId,omitempty" validate:"min=0"`
	}
	returned := []string{"Moby-Dick", "Typee", "Omoo"}
	watch := func(ctx context.Context, in resumeInput) (iter.Seq2[router.Update[string], error], error) {
		return func(yield func(router.Update[string], error) bool) {
			for i := in.After; i < len(returned) && ctx.Err() == nil; i++ {
				if !yield(router.Update[string]{ID: strconv.Itoa(i + 1), Data: returned[i]}, nil) {
					return
				}
			}
		}, nil
	}
	r := mustBuild(router.Routes{"returns": router.Subscription(watch)})

	ctx, stop := context.WithCancel(callerWith("reader"))
	updates, err := r.Subscribe(ctx, "returns", []byte(`{"lastEventId": "1"}`))
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	for update, err := range updates {
		fmt.Print(update.ID, " ")
		show(update.Data, err)
	}
	// Output:
	// 2 "Typee"
	// 3 "Omoo"
}

func ExampleReportProgress() {
	shelves := []string{"fiction", "poetry"}
	dust := func(ctx context.Context, _ struct{}) (string, error) {
		for i, shelf := range shelves {
			if err := ctx.Err(); err != nil { // the caller has cancelled
				return "", err
			}
			router.ReportProgress(ctx, router.Progress{Done: float64(i + 1), Total: float64(len(shelves)), Message: shelf})
		}
		return "All clean.", nil
	}
	r := mustBuild(router.Routes{"dust": router.Mutation(dust)})

	// The MCP doors listen like this for each client that asks for progress.
	ctx := router.WithProgress(callerWith("librarian"), func(p router.Progress) { fmt.Println(p.Done, "of", p.Total, p.Message) })
	show(r.Call(ctx, "dust", nil))
	// Output:
	// 1 of 2 fiction
	// 2 of 2 poetry
	// "All clean."
}

func ExampleNullable() {
	type editInput struct {
		Shelf router.Nullable[string] `json:"shelf" validate:"max=20"`
	}
	shelf := "fiction"
	edit := func(_ context.Context, in editInput) (string, error) {
		if in.Shelf.Set {
			shelf = in.Shelf.Value
		}
		return shelf, nil
	}
	r := mustBuild(router.Routes{"edit": router.Mutation(edit)})

	for _, input := range []string{`{}`, `{"shelf": "poetry"}`, `{"shelf": null}`} {
		show(r.Call(callerWith("librarian"), "edit", []byte(input)))
	}
	// Output:
	// "fiction"
	// "poetry"
	// ""
}
