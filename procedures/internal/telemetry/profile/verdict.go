package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Cause is the kind of lag that a profile shows.
type Cause string

// The causes.
const (
	Spike  Cause = "spike"  // a callback holds up a frame now and then
	Steady Cause = "steady" // a plugin takes a part of most frames
	Spread Cause = "spread" // plugins take the time together, and none stands out
	Engine Cause = "engine" // frames are long, and no plugin's own code takes the time
	None   Cause = "none"
)

const (
	defaultTickMs = 15

	// In ticks: the least that is worth naming.
	spikeTicks  = 2
	steadyTicks = 0.1
	spreadTicks = 0.33
	// A game whose median frame is this long cannot keep up.
	slowTicks = 1.25
	// With no plugin to blame, a shorter frame may be the operating system's ordinary noise.
	longFrameTicks = 4

	// A peak of this many times the mean is far from a callback's usual frame.
	rarePeak = 20

	maxFindings = 3

	// everyPlugin is the scope that SourceMod opens around each call into any plugin.
	everyPlugin = "EnterJIT"
)

type finding struct {
	cause Cause
	ms    float64 // the time that it accounts for
	text  string
}

// evidence is what a verdict rests on.
type evidence struct {
	Run
	plugins []Plugin
	tickMs  float64
}

// Verdict names the main cause, and says in a sentence each what takes the time.
func (r Run) Verdict(plugins []Plugin) (Cause, string) {
	e := evidence{r, plugins, defaultTickMs}
	if r.Frames != nil {
		e.tickMs = r.Frames.TickMs
	}
	var found []finding
	for _, p := range plugins {
		found = append(found, e.ofPlugin(p)...)
	}
	if len(found) == 0 {
		found = e.ofAllPlugins()
	}
	found = append(found, e.ofEngine()...)
	if len(found) == 0 {
		return None, e.allClear()
	}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.ms, a.ms) })
	var sentences []string
	for _, f := range found[:min(len(found), maxFindings)] {
		sentences = append(sentences, f.text)
	}
	return found[0].cause, strings.Join(sentences, " ")
}

func (e evidence) perFrame(ms float64) float64 { return ms / float64(e.Report.Frames) }

func (e evidence) ofPlugin(p Plugin) (found []finding) {
	var steady []Callback
	var steadyMs float64
	for _, c := range p.Callbacks {
		if e.isSpike(c) {
			found = append(found, finding{Spike, c.Ms, fmt.Sprintf("%s causes spikes: %s took up to %.0f ms of one frame, and %.0f ms in %s.",
				p.Plugin, c.place(), c.PeakMs, c.Ms, counted(c.Calls, "call"))})
		} else {
			steady, steadyMs = append(steady, c), steadyMs+c.Ms
		}
	}
	if each := e.perFrame(steadyMs); each >= steadyTicks*e.tickMs {
		found = append(found, finding{Steady, steadyMs, fmt.Sprintf("%s is a steady cost: it takes %.1f ms of each %.0f ms tick, most of all in %s.",
			p.Plugin, each, e.tickMs, steady[0].place())})
	}
	return found
}

// isSpike tells a callback whose time falls in a few long frames from one that is slow in most.
func (e evidence) isSpike(c Callback) bool {
	switch {
	case c.ownPeakMs() < spikeTicks*e.tickMs:
		return false
	case c.Calls < e.Report.Frames/4:
		return true
	case e.Frames != nil && e.perFrame(c.Ms) >= steadyTicks*e.tickMs && c.Ms > 2*e.Frames.LateMs:
		return false // the long frames cannot hold most of its time
	}
	return c.ownPeakMs() > rarePeak*e.perFrame(c.Ms)
}

// together returns the time of all plugins, and their most in one frame.
func (e evidence) together() (ms, peakMs float64) {
	for _, p := range e.plugins {
		ms += p.Ms
		for _, c := range p.Callbacks {
			peakMs = max(peakMs, c.PeakMs)
		}
	}
	for _, scope := range e.Report.Scopes {
		if scope.Name == everyPlugin {
			peakMs = max(peakMs, scope.PeakMs)
		}
	}
	return ms, peakMs
}

// ofAllPlugins is for time that no one plugin's own code accounts for.
func (e evidence) ofAllPlugins() []finding {
	ms, peakMs := e.together()
	if f, found := e.ofEngineCalls(ms); found {
		return []finding{f}
	}
	if e.perFrame(ms) < spreadTicks*e.tickMs && peakMs < longFrameTicks*e.tickMs {
		return nil
	}
	return []finding{{Spread, ms, fmt.Sprintf("No one callback stands out, but together the plugins take %.1f ms of each %.0f ms tick, and up to %.0f ms; %s takes the most.",
		e.perFrame(ms), e.tickMs, peakMs, e.plugins[0].Plugin)}}
}

// ofEngineCalls finds a callback that keeps the engine busy, as with traces, which have scopes of their own.
func (e evidence) ofEngineCalls(pluginsMs float64) (worst finding, found bool) {
	for _, p := range e.plugins {
		for _, c := range p.Callbacks {
			if c.TotalMs <= max(2*pluginsMs, worst.ms) {
				continue
			}
			cause := Steady
			if e.isSpike(Callback{Calls: c.Calls, Ms: c.TotalMs, PeakMs: c.PeakMs}) {
				cause = Spike
			} else if e.perFrame(c.TotalMs) < steadyTicks*e.tickMs {
				continue
			}
			worst, found = finding{cause, c.TotalMs, fmt.Sprintf("%s keeps the engine busy: what %s calls takes %.1f ms of each tick, and up to %.0f ms.",
				p.Plugin, c.place(), e.perFrame(c.TotalMs), c.PeakMs)}, true
		}
	}
	return worst, found
}

// ofEngine finds long frames of which the plugins take less than half of the excess.
func (e evidence) ofEngine() []finding {
	if e.Frames == nil {
		return nil
	}
	const blame = "The time is the engine's or the machine's, and no plugin's"
	f := e.Frames
	ms, peakMs := e.together()
	for _, p := range e.plugins {
		for _, c := range p.Callbacks {
			ms = max(ms, c.TotalMs)
		}
	}
	if excess := f.P50Ms - e.tickMs; f.P50Ms >= slowTicks*e.tickMs && e.perFrame(ms) < excess/2 {
		return []finding{{Engine, excess * float64(f.Count), fmt.Sprintf("%s: most frames take %.0f ms in place of %.0f, and plugins take %.1f ms of each.",
			blame, f.P50Ms, e.tickMs, e.perFrame(ms))}}
	}
	if excess := f.MaxMs - e.tickMs; f.MaxMs >= longFrameTicks*e.tickMs && peakMs < excess/2 {
		return []finding{{Engine, max(excess-peakMs, f.LateMs-ms), fmt.Sprintf("%s, in the longest frame: it took %.0f ms, and plugins took at most %.1f ms of any.",
			blame, f.MaxMs, peakMs)}}
	}
	return nil
}

func (e evidence) allClear() string {
	ms, _ := e.together()
	plugins := fmt.Sprintf("all plugins together took %.2f ms of each %.0f ms tick", e.perFrame(ms), e.tickMs)
	if e.Frames == nil {
		return fmt.Sprintf("No plugin caused lag in these %.0f s: %s. Frames were not timed, so the engine may have.", e.Report.Seconds, plugins)
	}
	return fmt.Sprintf("No cause of lag showed in these %.0f s: the longest frame took %.0f ms, and %s. If the lag comes and goes, profile for longer.",
		e.Report.Seconds, e.Frames.MaxMs, plugins)
}

func (c Callback) place() string {
	if c.File == "" {
		return c.Name
	}
	return fmt.Sprintf("%s (%s:%d)", c.Name, c.File, c.Line)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
