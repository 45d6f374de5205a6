package files

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const pageBytes = 128 << 10

type filePageInput struct {
	textPath
	From   *int64 `json:"from,omitempty" validate:"omitempty,min=0" jsonschema_description:"The page starts at this byte. With neither from nor before, it is the last."`
	Before int64  `json:"before,omitempty" validate:"min=0" jsonschema_description:"The page ends at this byte."`
}

type FilePage struct {
	Path     string `json:"path"`
	Text     string `json:"text" jsonschema_description:"Whole lines, unless one is longer than a page."`
	Start    int64  `json:"start"`
	End      int64  `json:"end"`
	Size     int64  `json:"size"`
	Encoding string `json:"encoding"`
	Unread   bool   `json:"unread,omitempty" jsonschema_description:"The page has bytes that are not in that encoding."`
}

// Page reads a part of a file of any size, at a cost that does not depend on where the part is.
func (t Tools) Page(ctx context.Context, in filePageInput) (FilePage, error) {
	if in.From != nil && in.Before != 0 {
		return FilePage{}, router.Errorf(router.BadRequest, "from: cannot go with before")
	} else if in.Encoding.IsUTF16() {
		return FilePage{}, router.Errorf(router.BadRequest, "encoding: UTF-16 cannot be read in pages")
	}
	p, err := in.resolve(ctx, t)
	if err != nil {
		return FilePage{}, err
	}
	info, err := p.Stat(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return FilePage{}, p.Missing(ctx)
	} else if err != nil {
		return FilePage{}, err
	}
	out := FilePage{Path: p.Abs, Size: info.Size(), End: info.Size(), Encoding: in.Encoding.String()}
	// A place past the end is in a log that has been cut since. That gets the last page.
	forward := in.From != nil && *in.From < out.Size
	if forward {
		out.Start, out.End = *in.From, min(*in.From+pageBytes, out.Size)
	} else {
		if in.Before != 0 {
			out.End = min(in.Before, out.Size)
		}
		out.Start = max(0, out.End-pageBytes)
	}
	data, err := readRange(ctx, p, out.Start, out.End-out.Start)
	if err != nil {
		return FilePage{}, err
	}
	if forward && out.End < out.Size {
		data = data[:lastBreak(data)]
	} else if !forward && out.Start > 0 {
		skipped := firstBreak(data)
		data, out.Start = data[skipped:], out.Start+int64(skipped)
	}
	text := in.Encoding.Decode(data)
	if err := textfile.Check(text); err != nil && (!errors.Is(err, textfile.ErrBinary) || !strings.HasSuffix(p.Base(), ".log")) { // a crash can leave NUL bytes in a log
		return FilePage{}, refuseFile("read", p, err)
	}
	out.End, out.Text, out.Unread = out.Start+int64(len(data)), textfile.ForEditor(string(text)), in.Encoding.UnreadLine(data) != 0
	return out, nil
}

// firstBreak returns where the first whole line starts or, if there is none, the first whole character.
func firstBreak(data []byte) (at int) {
	if at = bytes.IndexByte(data, '\n') + 1; at > 0 && at < len(data) {
		return at
	}
	for at = 0; at < min(utf8.UTFMax-1, len(data)) && !utf8.RuneStart(data[at]); {
		at++
	}
	return at
}

// lastBreak returns where the last whole line ends or, if there is none, where the last character starts.
func lastBreak(data []byte) (at int) {
	if at = bytes.LastIndexByte(data, '\n') + 1; at > 0 {
		return at
	}
	for at = len(data) - 1; at > max(0, len(data)-utf8.UTFMax) && !utf8.RuneStart(data[at]); {
		at--
	}
	return max(at, 0)
}
