package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func TestPanelSchedulesAnEveningsJobs(t *testing.T) {
	t.Parallel()
	for name, size := range map[string][2]int64{"desktop": {desktopWidth, desktopHeight}, "phone": {phoneWidth, phoneHeight}} {
		t.Run(name, func(t *testing.T) { scheduleAnEveningsJobs(t, size) })
	}
}

func scheduleAnEveningsJobs(t *testing.T, size [2]int64) {
	b := openTab(t)
	home, _, sections := simulatedGame(t)
	eu, rcon := rconGame(t)
	sections["servers"] = object{"eu": object{"rcon": rcon}}
	home.Join(1, 2, "Ann")
	config := writeConfig(t, sections)
	b.enter(config)
	inspect := func(name string) {
		if size[0] == desktopWidth { // an inspection covers both widths, and ends at this one
			b.inspect(name)
		}
	}
	b.do(chromedp.EmulateViewport(size[0], size[1]))
	b.goTo("Schedules")
	b.sees("No schedules")

	b.click("New schedule…")
	b.choose("Time zone", "Europe/Berlin")
	b.choose("Repeat", "weekly")
	b.sees("Choose at least one day")
	b.click("Monday", "Friday")
	b.sees("Next runs")
	inspect("schedule-new")
	b.click("Save")
	b.sees("without asking again", "_restart stops or restarts the server")
	b.click("Cancel")
	b.sees("nothing was saved")
	b.click("Save", "Schedule it")
	b.sees("Restart the game on default", "Every Monday and Friday at 05:00", "only when empty", "Europe/Berlin")

	b.click("New schedule…")
	b.choose("Job", "Say a message")
	b.fill("Message", hostileName)
	b.click("eu")
	b.choose("Repeat", "cron")
	b.fill("Cron expression", "0 0 30 2 *")
	b.sees("never comes")
	b.fill("Cron expression", "0 0 29 2 *")
	b.fill("Name", "nightly restart")
	b.click("Save")
	b.sees("already a schedule")
	b.fill("Name", "Greeting")
	b.click("Save")
	b.sees("Say “" + hostileName + "” on default and eu")

	b.click("New schedule…")
	b.choose("Job", "Call any tool")
	b.choose("Tool", "cvar_set")
	b.fill("name", "hostname")
	b.fill("value", "Late night")
	b.click("Save")
	b.sees("Call cvar_set name=hostname value=Late night", "Every day at 04:00")

	db := openStore(t, config)
	_, _ = db.Exec(`UPDATE schedules SET next_at = iif(name = 'Daily job', ?, ?)`, time.Now().AddDate(0, 0, -3).UnixMilli(), time.Now().UnixMilli())
	b.sees("Done", "Skipped", "1 player was on", "Missed", "runs missed")
	if sent := fmt.Sprint(home.Commands(), eu.Commands()); strings.Count(sent, hostileName) != 2 || strings.Contains(sent, "_restart") {
		t.Errorf("the games got %s", sent)
	}
	inspect("schedules")
	b.click("History of Nightly restart")
	b.sees("The latest runs of Nightly restart", "1 player was on")
	inspect("schedule-history")
	b.click("Done")

	b.click("Edit Daily job")
	b.holds("value", "Late night")
	b.choose("Job", "Change the map")
	b.fill("Map", "cp_well")
	b.choose("Repeat", "0 */6 * * *")
	b.click("Save", "Schedule it")
	b.sees("Change the map to cp_well", "Every 6 hours")

	b.click("Delete Greeting", "Delete schedule")
	b.lacks("Greeting")
	b.goTo("Activity")
	b.sees("by the schedule Greeting")
}

func TestPanelEditsSchedulesBesideAnAgent(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, _, sections := simulatedGame(t)
	config := writeConfig(t, sections)
	agent := b.enter(config).agent(createKey(t, config, "bot", "admin"))
	set := func(name, cron string) {
		t.Helper()
		callTool(t, agent, "schedule_set", object{"name": name, "cron": cron, "tool": "moderate", "arguments": object{"action": "say", "message": "Hello"}})
	}
	set("Daily", "0 5 * * 1-7")
	set("Sundays", "0 6 * * 7")
	set("Weekends", "0 7 * * 5-7")
	b.goTo("Schedules")
	b.sees("Every day at 05:00", "Every Sunday at 06:00", "Every Sunday, Friday, and Saturday at 07:00")

	b.click("Edit Weekends")
	b.sees("The key bot made this schedule", "you take it over")
	b.click("Friday", "Save")
	b.sees("Every Sunday and Saturday at 07:00")

	b.click("Edit Daily")
	set("Daily", "0 8 * * *")
	b.click("Save")
	b.sees("changed meanwhile")
	callTool(t, agent, "schedule_set", object{"name": "Daily", "delete": true})
	b.click("Save")
	b.sees("deleted meanwhile")
	b.click("Cancel", "New schedule…", "Save")
	b.sees("without asking again")
	set("Nightly restart", "0 9 * * *")
	b.click("Schedule it")
	b.sees("already a schedule")
	b.click("Cancel")
	b.sees("Every day at 09:00")
}
