// Package schedules keeps the calls that are to be made at set times, and makes
// each at most once. What a call is, it leaves to [Options.Perform].
package schedules

import (
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Schedule is a call, its times, and who it is made for.
type Schedule struct {
	Name     string
	Cron     string
	Timezone string
	Call     Call

	// AccountID and Device are the creator's, as in a [router.Caller].
	AccountID, Device string
	// Account and KeyName name them for a reader.
	Account, KeyName string

	NextRun time.Time
	// LastRun is nil before the first time that it is due.
	LastRun *Run
	// Missed counts the runs that no process was there for.
	Missed     int
	LastMissed time.Time

	id        int64
	timetable Timetable
}

// A Call is what a schedule does. It is stored as JSON.
type Call struct {
	Tool          string          `json:"tool"`
	Arguments     json.RawMessage `json:"arguments"`
	Server        string          `json:"server,omitempty"`
	OnlyWhenEmpty bool            `json:"onlyWhenEmpty,omitempty"`
	// Consent is what was confirmed, for the gate.
	Consent map[string]string `json:"consent,omitempty"`
	// ByAgent means that it was made through MCP, and Approved that a person had to approve what it confirmed.
	ByAgent  bool `json:"byAgent,omitempty"`
	Approved bool `json:"approved,omitempty"`
}

// An Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "failed"
	Refused Outcome = "refused" // its creator may no longer make the call, or has not confirmed what it would do now
	Skipped Outcome = "skipped" // players were on, or the run before had not ended
	Missed  Outcome = "missed"
	Unknown Outcome = "unknown" // it was cut short, and may have taken effect
	Running Outcome = "running"
)

// A Run is what came of one time that a schedule was due.
type Run struct {
	At      time.Time `json:"at"`
	Outcome Outcome   `json:"outcome" validate:"oneof=ok failed refused skipped missed unknown running"`
	Reason  string    `json:"reason,omitempty"`

	id int64
}

// isMadeBy is true for all of an account's schedules, except that a key below admin has only its own.
func (s Schedule) isMadeBy(caller router.Caller) bool {
	return s.AccountID == caller.ID && (!access.HasKey(caller) || s.Device == caller.Device || isAdmin(caller))
}

// isShownTo also says who may delete it.
func (s Schedule) isShownTo(caller router.Caller) bool { return isAdmin(caller) || s.isMadeBy(caller) }

func isAdmin(caller router.Caller) bool { return access.Role(caller.Role).Includes(access.Admin) }
