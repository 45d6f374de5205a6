package procedures

import (
	"context"
	"encoding/json"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const setCaptureDoc = "Turn the capture of errors on or off. It starts on, so you rarely need this. " +
	"While it is off, new errors reach neither get_errors nor the sm_error event; SourceMod still logs them."

type switchInput struct {
	target
	Enabled *bool `json:"enabled" validate:"required" jsonschema_description:"True for on, false for off."`
}

type captureSwitch struct {
	OK   bool `json:"ok"`
	Data struct {
		Capturing bool `json:"capturing"`
	} `json:"data"`
}

func setCapture(ctx context.Context, s *gameServer, in switchInput) (captureSwitch, error) {
	if err := s.collector.SetCapturing(ctx, *in.Enabled); err != nil {
		return captureSwitch{}, switchUnchanged(err)
	}
	result := captureSwitch{OK: true}
	result.Data.Capturing = *in.Enabled
	return result, nil
}

const setRecordingDoc = "Turn the recording of events for get_event_log on or off. It starts on, and the switch survives a restart. " +
	"Turning it off deletes nothing, and get_recent_events and wait_for_event go on working."

type recordingSwitch struct {
	OK        bool `json:"ok"`
	Recording bool `json:"recording"`
}

func setRecording(ctx context.Context, s *gameServer, in switchInput) (recordingSwitch, error) {
	if err := s.collector.SetRecording(ctx, *in.Enabled); err != nil {
		return recordingSwitch{}, switchUnchanged(err)
	}
	return recordingSwitch{OK: true, Recording: *in.Enabled}, nil
}

// flipSwitch answers an intent whose switch we hold, not the plugin.
func flipSwitch(ctx context.Context, payload router.Object, state string, set func(context.Context, bool) error) (intentResult, error) {
	enabled, given := payload["enabled"].(bool)
	if !given {
		return intentResult{}, router.Errorf(router.BadRequest, "payload.enabled: must be true or false")
	}
	if err := set(ctx, enabled); err != nil {
		return intentResult{}, switchUnchanged(err)
	}
	data, err := json.Marshal(map[string]bool{state: enabled})
	return intentResult{reply: reply{OK: true, Data: data}}, err
}

func switchUnchanged(err error) error {
	return router.Errorf(router.ServiceUnavailable, "the switch is unchanged, because the store in dataDir cannot be written: %w", err)
}
