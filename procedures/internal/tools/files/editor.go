package files

import (
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

type OpenedFile struct {
	Path        string         `json:"path"`
	Root        workspace.Root `json:"root"`
	Content     string         `json:"content" jsonschema_description:"As a textarea holds it: LF line endings and no byte order mark."`
	Version     string         `json:"version" jsonschema_description:"Pass it to files.save."`
	ReadOnly    bool           `json:"readOnly"`
	InWorkspace bool           `json:"inWorkspace,omitempty"`
	Encoding    string         `json:"encoding" jsonschema_description:"The one that was asked for, by its standard name. Pass it to files.save."`
	UnreadLine  int            `json:"unreadLine,omitempty" jsonschema_description:"The first line with bytes that are not in that encoding."`
}

func (t Tools) Open(ctx context.Context, in textPath) (OpenedFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return OpenedFile{}, err
	}
	data, err := p.ReadAtMost(ctx, textfile.MaxBytes)
	if err != nil {
		return OpenedFile{}, err
	}
	text := in.Encoding.Decode(data)
	return OpenedFile{
		Path: p.Abs, Root: p.Root, ReadOnly: p.ReadOnly(), InWorkspace: p.InCheckout(), Version: (&workspace.Content{Data: data}).Version(),
		Content: textfile.ForEditor(string(text)), Encoding: in.Encoding.String(), UnreadLine: in.Encoding.UnreadLine(data),
	}, refuseFile("read", p, textfile.Check(text))
}

type saveFileInput struct {
	textPath
	wholeText
	Version string `json:"version,omitempty" validate:"max=64" jsonschema_description:"From files.open or the last save. Leave it out for a new file."`
}

type SavedFile struct {
	OK            bool   `json:"ok"`
	Path          string `json:"path"`
	Version       string `json:"version" jsonschema_description:"Of the file as it now is. After a conflict, saving with it overwrites the other edit."`
	Conflict      bool   `json:"conflict,omitempty"`
	Error         string `json:"error,omitempty"`
	Diff          string `json:"diff,omitempty" jsonschema_description:"After a conflict: what this save would do to the file as it now is."`
	DiffTruncated bool   `json:"diffTruncated,omitempty"`
	caveats
}

func (t Tools) Save(ctx context.Context, in saveFileInput) (out SavedFile, err error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return out, err
	}
	if err := checkContent("content", *in.Content); err != nil {
		return out, err
	}
	w := writing{path: p, asked: in.Path, encoding: in.Encoding}
	err = t.update(ctx, &w, func(old *workspace.Content) ([]byte, error) {
		if err := textfile.Check(in.Encoding.Decode(old.Bytes())); err != nil {
			return nil, err
		}
		if old.Version() != in.Version {
			out = saveConflict(p, old, in)
			return nil, errConflict
		}
		return in.Encoding.Edit(old.Bytes(), func(text []byte) ([]byte, error) {
			var saved string
			saved, w.typed = textfile.FromEditor(string(text), *in.Content)
			return []byte(saved), nil
		})
	})
	if errors.Is(err, errConflict) {
		return out, nil
	}
	return SavedFile{OK: true, Path: p.Abs, Version: w.written.Version(), caveats: w.caveats}, err
}

var errConflict = errors.New("the file is not at the version that was opened")

func saveConflict(p workspace.Path, now *workspace.Content, in saveFileInput) SavedFile {
	out := SavedFile{Path: p.Abs, Version: now.Version(), Conflict: true}
	switch {
	case now == nil:
		out.Error = "the file was deleted after you opened it"
	case in.Version == "":
		out.Error = "a file of that name already exists"
	default:
		out.Error = "someone changed the file after you opened it"
	}
	theirs, mine := textfile.ForEditor(string(in.Encoding.Decode(now.Bytes()))), textfile.ForEditor(*in.Content)
	out.Diff, out.DiffTruncated = textfile.Diff(p.Rel(), []byte(theirs), []byte(mine))
	return out
}
