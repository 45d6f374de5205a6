package handles

import (
	"strings"
	"testing"
	"time"
)

func TestSteadyGrowthIsAProblem(t *testing.T) {
	for name, c := range map[string]struct {
		counts []int
		apart  time.Duration
		want   string
	}{
		"a leak":             {[]int{10, 300, 600, 590, 900, 1200, 1500}, SampleInterval, "shop.smx grew steadily from 10 to 1500 in the 60 minutes"},
		"a fast leak":        {[]int{10, 9000}, SampleInterval, "The most, 9000, were those of shop.smx"},
		"one jump":           {[]int{10, 3000, 3000, 3000, 3000, 3000}, SampleInterval, ""},
		"a little":           {[]int{10, 20, 30, 40, 50, 60}, SampleInterval, ""},
		"freed at each map":  {[]int{10, 600, 1200, 10, 600, 1200, 1800}, SampleInterval, ""},
		"a cache that fills": {[]int{0, 300, 600, 900, 1200, 1500, 1500, 1500, 1500, 1500, 1500}, SampleInterval, ""},
		"a reload":           {[]int{10, 300, 600, 900, 1200, 9500, 10}, SampleInterval, ""},
		"a burst of calls":   {[]int{10, 300, 600, 900, 1200, 1500}, time.Second, ""},
	} {
		var s Sampler
		for n, count := range c.counts {
			s.add(time.Unix(0, 0).Add(time.Duration(n)*c.apart), []Count{{Plugin: "shop.smx", Count: count}, {Plugin: "CORE", Count: 40}})
		}
		var got string
		for _, problem := range s.Problems(t.Context()) {
			got += problem.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
