package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// progressWidth fits the narrowest terminal; a line that wrapped could not be rewritten.
const progressWidth = 79

// showProgress keeps a call's progress on one line of a terminal, until erase is
// called. A file or a pipe gets none.
func showProgress(ctx context.Context, out io.Writer) (_ context.Context, erase func()) {
	if !isTerminal(out) {
		return ctx, func() {}
	}
	var (
		mu    sync.Mutex
		shown bool
	)
	show := func(p router.Progress) {
		line := strings.Join(strings.FieldsFunc(p.Message, unicode.IsControl), " ")
		if p.Total > 0 {
			line = fmt.Sprintf("%3.0f%% %s", 100*p.Done/p.Total, line)
		}
		mu.Lock()
		defer mu.Unlock()
		shown = true
		fmt.Fprintf(out, "\r%-*.*s", progressWidth, progressWidth, line)
	}
	return router.WithProgress(ctx, show), func() {
		mu.Lock()
		defer mu.Unlock()
		if shown {
			fmt.Fprintf(out, "\r%*s\r", progressWidth, "")
		}
		out = io.Discard
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
