package profile

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Plugin is the time that one plugin took.
type Plugin struct {
	Plugin     string     `json:"plugin"`
	Ms         float64    `json:"ms" jsonschema_description:"Its own time, without that of the plugins that it calls."`
	MsPerFrame float64    `json:"msPerFrame"`
	Callbacks  []Callback `json:"callbacks"`
}

// A Callback is a function that SourceMod or another plugin called.
type Callback struct {
	Name    string  `json:"name"`
	Calls   int     `json:"calls"`
	Ms      float64 `json:"ms"`
	PeakMs  float64 `json:"peakMs" jsonschema_description:"The most in one frame, with what it calls."`
	TotalMs float64 `json:"totalMs,omitempty" jsonschema_description:"With the plugins and the engine code that it calls, where that is more."`
	File    string  `json:"file,omitempty"`
	Line    int     `json:"line,omitempty"`

	// Symbol is the name in the plugin's build, as far as the report has it.
	Symbol string `json:"-"`
}

// ownPeakMs estimates the callback's own part of its peak, which the report does not give.
func (c Callback) ownPeakMs() float64 {
	if c.TotalMs == 0 {
		return c.PeakMs
	}
	return c.PeakMs * c.Ms / c.TotalMs
}

// hiddenPrefix is what the compiler puts before the name of a callback that is not public.
var hiddenPrefix = regexp.MustCompile(`^\.\d+\.`)

// Plugins returns the report's plugins and their callbacks, costliest first. files are the
// server's plugins, by which a name gets back its folder, and an end that the report cut.
func (r Report) Plugins(files []string) []Plugin {
	plugins := []Plugin{}
	for _, scope := range r.Scopes {
		file, symbol, ok := splitScope(scope.Name, files)
		if !ok {
			continue
		}
		callback := Callback{
			Name:  cmp.Or(hiddenPrefix.ReplaceAllString(symbol, ""), "?"),
			Calls: scope.Calls, Ms: scope.OwnMs, PeakMs: scope.PeakMs, Symbol: symbol,
		}
		if scope.TotalMs > scope.OwnMs {
			callback.TotalMs = scope.TotalMs
		}
		i := slices.IndexFunc(plugins, func(p Plugin) bool { return p.Plugin == file })
		if i < 0 {
			i, plugins = len(plugins), append(plugins, Plugin{Plugin: file})
		}
		plugins[i].Ms += scope.OwnMs
		plugins[i].Callbacks = append(plugins[i].Callbacks, callback)
	}
	for i := range plugins {
		p := &plugins[i]
		p.Ms, p.MsPerFrame = toMicroseconds(p.Ms), toMicroseconds(p.Ms/float64(max(1, r.Frames)))
		slices.SortStableFunc(p.Callbacks, func(a, b Callback) int { return cmp.Compare(b.Ms, a.Ms) })
	}
	slices.SortStableFunc(plugins, func(a, b Plugin) int { return cmp.Compare(b.Ms, a.Ms) })
	return plugins
}

// splitScope reads a name such as hats.smx::OnGameFrame. The engine's own have :: too.
func splitScope(name string, files []string) (file, symbol string, ok bool) {
	stem, symbol, whole := strings.Cut(name, ".smx::")
	if !whole && len(name) < nameColumns {
		return "", "", false
	}
	fitting := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if whole {
			return path.Base(file) != stem+".smx"
		}
		return !strings.HasPrefix(path.Base(file)+"::", name)
	})
	switch {
	case len(fitting) == 1:
		return fitting[0], symbol, true
	case whole:
		return stem + ".smx", symbol, true
	}
	return name + "…", "", len(fitting) > 1
}

func toMicroseconds(ms float64) float64 { return math.Round(ms*1000) / 1000 }
