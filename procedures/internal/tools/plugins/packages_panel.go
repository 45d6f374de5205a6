package plugins

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type beginUploadInput struct {
	game.Target
	FileName string `json:"fileName" validate:"required,max=255" jsonschema_description:"It gives the package its name and version."`
	Size     int64  `json:"size" validate:"min=0" jsonschema_description:"In bytes."`
}

type Upload struct {
	Upload   string `json:"upload"`
	Received int64  `json:"received" jsonschema_description:"The offset of the next piece."`
}

func (t Tools) BeginUpload(_ context.Context, in beginUploadInput) (Upload, error) {
	id, err := t.packages.Uploads.Begin(in.FileName, in.Size)
	return Upload{Upload: id}, err
}

type uploadID struct {
	game.Target
	Upload string `json:"upload" validate:"required,max=64" jsonschema_description:"From packages.begin_upload."`
}

type uploadPieceInput struct {
	uploadID
	Offset int64  `json:"offset" validate:"min=0"`
	Data   string `json:"data" validate:"required" audit:"length" jsonschema_description:"The bytes at offset, in base64."`
}

func (t Tools) UploadPiece(_ context.Context, in uploadPieceInput) (Upload, error) {
	piece, err := base64.StdEncoding.DecodeString(in.Data)
	if err != nil {
		return Upload{}, router.Errorf(router.BadRequest, "data: %w", err)
	}
	received, err := t.packages.Uploads.Add(in.Upload, in.Offset, piece)
	return Upload{in.Upload, received}, err
}

func (t Tools) DiscardUpload(_ context.Context, in uploadID) (struct{}, error) {
	t.packages.Uploads.Discard(in.Upload)
	return struct{}{}, nil
}

// A releaseInput names a release that a person has chosen in the panel.
type releaseInput struct {
	game.Target
	Upload string `json:"upload,omitempty" validate:"max=64" jsonschema_description:"From packages.begin_upload. Give this or url."`
	URL    string `json:"url,omitempty" validate:"max=4096"`
	Name   string `json:"name,omitempty" validate:"max=100"`
	Ticket string `json:"ticket,omitempty" validate:"max=64" jsonschema_description:"Any text, by which packages.progress finds this call."`
}

func (in releaseInput) source() (packages.Source, error) {
	if (in.Upload == "") == (in.URL == "") {
		return packages.Source{}, router.Errorf(router.BadRequest, "give either upload or url")
	}
	return packages.Source{Upload: in.Upload, URL: in.URL, Name: in.Name}, nil
}

type PackagePreview struct {
	PackageChange
	Replaces *packages.Origin `json:"replaces,omitempty" jsonschema_description:"The installed version."`
	Needs    []PackageNeed    `json:"needs"`
	// Unchecked is why the game could not be asked about the needs.
	Unchecked string `json:"unchecked,omitempty"`
	Shown     string `json:"shown" jsonschema_description:"For packages.install."`
}

func (t Tools) PreviewPackage(ctx context.Context, in releaseInput) (PackagePreview, error) {
	source, err := in.source()
	if err != nil {
		return PackagePreview{}, err
	}
	ctx, done := t.noteProgress(ctx, in.Ticket)
	defer done()
	plan, err := t.packages.Preview(ctx, source)
	if err != nil {
		return PackagePreview{}, err
	}
	out := PackagePreview{PackageChange: describePreview(plan), Replaces: plan.Replaces(), Shown: plan.Digest()}
	if out.Needs, err = t.checkNeeds(ctx, plan); err != nil {
		out.Unchecked = err.Error()
	}
	return out, nil
}

type installShownInput struct {
	releaseInput
	Shown string `json:"shown" validate:"required,max=64" jsonschema_description:"From packages.preview. Nothing else is installed."`
}

type ShownInstall struct {
	PackageChange
	Outdated bool `json:"outdated,omitempty" jsonschema_description:"Nothing was done, as it would no longer be what was shown. The upload is kept for another preview."`
}

// panelWatch catches a plugin that gives up just after its start, which a person does not think to ask for.
const panelWatch = time.Second

func (t Tools) InstallShown(ctx context.Context, in installShownInput) (ShownInstall, error) {
	source, err := in.source()
	if err != nil {
		return ShownInstall{}, err
	}
	ctx, done := t.noteProgress(ctx, in.Ticket)
	defer done()
	source.Digest = in.Shown
	outcome, err := t.packages.Install(ctx, source, panelWatch)
	if errors.Is(err, packages.ErrOtherPlan) {
		return ShownInstall{PackageChange{Error: err.Error(), Name: outcome.Name}, true}, nil
	} else if err != nil {
		return ShownInstall{}, err
	}
	t.packages.Uploads.Discard(in.Upload)
	return ShownInstall{PackageChange: t.describePackage(ctx, outcome)}, nil
}

// noteProgress keeps a call's latest report, since a browser hears nothing of a call until its end.
func (t Tools) noteProgress(ctx context.Context, ticket string) (_ context.Context, done func()) {
	return router.WithProgress(ctx, func(p router.Progress) { t.progress.Store(ticket, p) }), func() { t.progress.Delete(ticket) }
}

type progressInput struct {
	game.Target
	Ticket string `json:"ticket" validate:"required,max=64" jsonschema_description:"That of a packages.preview or packages.install which is running."`
}

func (t Tools) PackageProgress(_ context.Context, in progressInput) (router.Progress, error) {
	latest, _ := t.progress.Load(in.Ticket)
	progress, _ := latest.(router.Progress)
	return progress, nil
}
