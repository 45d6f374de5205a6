package files

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

type OpenedFile struct {
	Path     string         `json:"path"`
	Root     workspace.Root `json:"root"`
	Content  string         `json:"content" jsonschema_description:"As a textarea holds it: LF line endings and no byte order mark."`
	Version  string         `json:"version" jsonschema_description:"Pass it to files.save."`
	ReadOnly bool           `json:"readOnly"`
}

func (t Tools) Open(ctx context.Context, in filePath) (OpenedFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return OpenedFile{}, err
	}
	text, err := readText(ctx, p, 0, 0)
	version := (&workspace.Content{Data: []byte(text)}).Version()
	return OpenedFile{p.Abs, p.Root, textfile.ForEditor(text), version, p.ReadOnly()}, err
}

type saveFileInput struct {
	writeFileInput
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
}

func (t Tools) Save(ctx context.Context, in saveFileInput) (out SavedFile, err error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return out, err
	}
	if err := checkContent("content", *in.Content); err != nil {
		return out, err
	}
	err = p.Update(ctx, func(old *workspace.Content) (*workspace.Content, error) {
		if err := textfile.Check(old.Bytes()); err != nil {
			return nil, refuseFile("save over", p, err)
		}
		if old.Version() != in.Version {
			out = saveConflict(p, old, in)
			return old, nil
		}
		saved := &workspace.Content{Data: []byte(textfile.FromEditor(string(old.Bytes()), *in.Content))}
		out = SavedFile{OK: true, Path: p.Abs, Version: saved.Version()}
		return saved, nil
	})
	return out, err
}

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
	diff := textfile.Diff(p.Rel(), textfile.ForEditor(string(now.Bytes())), textfile.ForEditor(*in.Content))
	out.Diff, out.DiffTruncated = textfile.Clip(diff, textfile.MaxDiffBytes)
	return out
}
