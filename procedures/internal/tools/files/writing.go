package files

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/meanwhile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
)

// A writing is one change to a file's text. Every tool makes it through
// [Tools.update], so all refuse and warn alike.
type writing struct {
	path     workspace.Path
	asked    string // the path as the caller gave it
	encoding textfile.Encoding
	typed    string // the caller's text that goes into the file

	created bool
	written *workspace.Content
	caveats
}

func (w *writing) result() WrittenFile {
	return WrittenFile{true, w.path.Abs, w.path.Root, len(w.written.Bytes()), w.caveats}
}

// update gives the file the bytes that change returns.
func (t Tools) update(ctx context.Context, w *writing, change func(old *workspace.Content) ([]byte, error)) error {
	tree := cfgtree.New(t.files)
	readCustom := func() cfgtree.Custom { return cfgtree.Custom{} }
	if w.path.Root == workspace.Cfg { // a write elsewhere may add a custom folder
		readCustom = meanwhile.Do(func() cfgtree.Custom { return tree.Custom(ctx) })
	}
	err := w.path.Update(ctx, func(old *workspace.Content) (*workspace.Content, error) {
		data, err := change(old)
		if err == nil {
			err = w.checkEncoding(old.Bytes(), data)
		}
		if w.created = old == nil; w.created && err == nil {
			err = w.checkNewPlace(ctx, w.asked, w.path)
		}
		w.written = &workspace.Content{Data: data}
		return w.written, refuseFile("change", w.path, err)
	})
	if readCustom(); err == nil {
		w.warnOfShadow(ctx, tree, w.path)
		w.warnOfSyntax(w.path, w.written.Data)
	}
	return err
}

// edit is update for a change to part of the text. A missing file has none.
func (t Tools) edit(ctx context.Context, w *writing, change func(text []byte) ([]byte, error)) error {
	return t.update(ctx, w, func(old *workspace.Content) ([]byte, error) { return w.encoding.Edit(old.Bytes(), change) })
}

// checkEncoding keeps the sign for an unread byte from being written over that byte.
func (w *writing) checkEncoding(before, after []byte) error {
	if w.encoding.IsUTF16() {
		w.warn("neither the game nor spcomp reads UTF-16")
	}
	if textfile.IsASCII(w.typed) {
		return nil
	}
	hasUnread := strings.Contains(w.typed, textfile.Unread)
	switch line := w.encoding.UnreadLine(before); {
	case hasUnread && line > 0:
		return fmt.Errorf("line %d holds bytes that are not %s, and the U+FFFD in your text would destroy them. "+
			"Read and write it with its encoding, such as windows-1252, or change other text with edit_file, which keeps every other byte", line, w.encoding)
	case hasUnread && !bytes.Contains(w.encoding.Decode(before), []byte(textfile.Unread)):
		w.warn("the text holds U+FFFD, which stands for bytes that could not be read: if it came from another file, read that with its encoding, or copy it with move_file")
	case line > 0 && w.encoding.IsUTF8() && !utf8.Valid(after):
		w.warn("line %d is not UTF-8 but your text was written as UTF-8, so the file now mixes encodings; to avoid that, name its encoding", line)
	case line > 0 && w.encoding.IsUTF8():
		w.warn("the file was not UTF-8, and now is")
	case !w.encoding.IsUTF8() && utf8.Valid(before) && !textfile.IsASCII(bytes.TrimPrefix(before, []byte(textfile.BOM))):
		w.warn("the file was valid UTF-8, and your text was written as %s", w.encoding)
	}
	return nil
}
