package observe

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

const SetCaptureDoc = "Turn the capture of errors on or off. It starts on, so you rarely need this. " +
	"While it is off, new errors reach neither get_errors nor the sm_error event; SourceMod still logs them."

type switchInput struct {
	game.Target
	Enabled *bool `json:"enabled" validate:"required" jsonschema_description:"True for on, false for off."`
}

type CaptureSwitch struct {
	OK   bool `json:"ok"`
	Data struct {
		Capturing bool `json:"capturing"`
	} `json:"data"`
}

func (t Tools) SetCapture(ctx context.Context, in switchInput) (CaptureSwitch, error) {
	if err := t.collector.SetCapturing(ctx, *in.Enabled); err != nil {
		return CaptureSwitch{}, err
	}
	result := CaptureSwitch{OK: true}
	result.Data.Capturing = *in.Enabled
	return result, nil
}

const SetRecordingDoc = "Turn the recording of events for get_event_log on or off. It starts on, and the switch survives a restart. " +
	"Turning it off deletes nothing, and get_recent_events and wait_for_event go on working."

type RecordingSwitch struct {
	OK        bool `json:"ok"`
	Recording bool `json:"recording"`
}

func (t Tools) SetRecording(ctx context.Context, in switchInput) (RecordingSwitch, error) {
	if err := t.collector.SetRecording(ctx, *in.Enabled); err != nil {
		return RecordingSwitch{}, err
	}
	return RecordingSwitch{OK: true, Recording: *in.Enabled}, nil
}
