package router

import "context"

// Progress says how far a call has come.
type Progress struct {
	// Done counts the work so far, in any unit, and should grow with each report.
	Done float64 `json:"done"`
	// Total is all the work in the same unit, or 0 if that is not known.
	Total float64 `json:"total,omitempty"`
	// Message names the step that is under way, for a person to read.
	Message string `json:"message,omitempty"`
}

type progressKey struct{}

// WithProgress is for a door that can show progress: listen receives what
// handlers give to [ReportProgress]. It runs on the handler's goroutines, so it
// must be safe for concurrent use and must not block for long. A nil listen
// silences the reports, which suits a handler that calls other procedures.
func WithProgress(ctx context.Context, listen func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, listen)
}

// ReportProgress tells the caller how far the call has come. It does nothing
// if nobody listens.
func ReportProgress(ctx context.Context, progress Progress) {
	if listen, _ := ctx.Value(progressKey{}).(func(Progress)); listen != nil {
		listen(progress)
	}
}
