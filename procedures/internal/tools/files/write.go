package files

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const WriteDoc = "Create or replace a text file, with its parent folders. The write is atomic, and outside the scratch folder history_undo restores the earlier version. " +
	"To change part of a file, prefer edit_file."

// wholeText is embedded in the input of a procedure that replaces a file.
type wholeText struct {
	Content *string `json:"content" validate:"required" audit:"length" jsonschema_description:"1 MiB at most."`
}

type writeFileInput struct {
	textPath
	wholeText
	Append bool `json:"append,omitempty" jsonschema_description:"Add content to the file's end."`
}

type WrittenFile struct {
	OK    bool           `json:"ok"`
	Path  string         `json:"path"`
	Root  workspace.Root `json:"root"`
	Bytes int            `json:"bytes" jsonschema_description:"The size of the whole file."`
	caveats
}

func (t Tools) Write(ctx context.Context, in writeFileInput) (WrittenFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return WrittenFile{}, err
	}
	w := writing{path: p, asked: in.Path, encoding: in.Encoding, typed: *in.Content}
	if in.Append {
		return t.append(ctx, w)
	}
	return t.replace(ctx, w)
}

func (t Tools) replace(ctx context.Context, w writing) (WrittenFile, error) {
	if err := checkContent("content", w.typed); err != nil {
		return WrittenFile{}, err
	}
	err := t.update(ctx, &w, func(*workspace.Content) ([]byte, error) { return w.encoding.Encode([]byte(w.typed)) })
	return w.result(), err
}

func (t Tools) append(ctx context.Context, w writing) (WrittenFile, error) {
	if err := checkContent("content", w.typed); err != nil {
		return WrittenFile{}, err
	}
	err := t.edit(ctx, &w, func(text []byte) ([]byte, error) {
		added := w.typed
		if bytes.Contains(text, []byte("\n")) {
			added = textfile.WithNewlines(added, text)
		}
		ended := string(text) == textfile.BOM || len(text) == 0 || text[len(text)-1] == '\n'
		if !ended && added != "" && !strings.ContainsAny(added[:1], "\r\n") {
			w.warn("the file did not end with a line break, so content continues its last line")
		}
		return slices.Concat(text, []byte(added)), nil
	})
	return w.result(), err
}

// checkContent refuses to write what could not be read back.
func checkContent(field, content string) error {
	switch {
	case len(content) > textfile.MaxBytes:
		return router.Errorf(router.PayloadTooLarge, "%s: %w", field, textfile.ErrTooLarge)
	case strings.Contains(content, "\x00"):
		return router.Errorf(router.BadRequest, "%s: holds a NUL byte, and binary files cannot be written as text", field)
	}
	return nil
}

const EditDoc = "Replace one exact piece of text in a file. Refused if old is missing or matches more than once: add the lines around it. " +
	"Write line breaks as \\n; the file keeps its own line endings and every other byte. history_undo reverts the edit."

type editFileInput struct {
	textPath
	Old string  `json:"old" validate:"required" audit:"length" jsonschema_description:"The text to replace, with its exact spaces and tabs."`
	New *string `json:"new" validate:"required" audit:"length" jsonschema_description:"What to put in its place; may be empty."`
	All bool    `json:"all,omitempty" jsonschema_description:"Replace every match."`
}

type EditedFile struct {
	WrittenFile
	Line         int `json:"line" jsonschema_description:"Where the first match was."`
	Replacements int `json:"replacements"`
}

func (t Tools) Edit(ctx context.Context, in editFileInput) (out EditedFile, err error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return out, err
	}
	if err := checkContent("new", *in.New); err != nil {
		return out, err
	}
	w := writing{path: p, asked: in.Path, encoding: in.Encoding, typed: *in.New}
	err = t.update(ctx, &w, func(old *workspace.Content) ([]byte, error) {
		if old == nil {
			return nil, p.Missing(ctx)
		}
		return in.Encoding.Edit(old.Data, func(text []byte) ([]byte, error) {
			edit, err := textfile.Replace(text, in.Old, *in.New, in.All)
			out.Line, out.Replacements = edit.Line, edit.Count
			return edit.Data, err
		})
	})
	out.WrittenFile = w.result()
	return out, err
}
