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
		"a fast leak":        {[]int{10, 90_000}, SampleInterval, "About 90040 handles"},
		"too many to dump":   {[]int{9000, 9300, 9600, 9900, 10_200, 10_500}, SampleInterval, "by an estimate, grew steadily from 9040 to 10540"},
		"named while few":    {[]int{10, 900, 1800, 2700, 3600, 4500, 5400, 6300}, SampleInterval, "shop.smx grew steadily from 10 to 4500"},
		"a large cache":      {[]int{10, 900, 1800, 2700, 3600, 4500, 9000, 9000, 9000, 9000, 9000, 9000}, SampleInterval, ""},
		"one jump":           {[]int{10, 3000, 3000, 3000, 3000, 3000}, SampleInterval, ""},
		"a little":           {[]int{10, 20, 30, 40, 50, 60}, SampleInterval, ""},
		"freed at each map":  {[]int{10, 600, 1200, 10, 600, 1200, 1800}, SampleInterval, ""},
		"a cache that fills": {[]int{0, 300, 600, 900, 1200, 1500, 1500, 1500, 1500, 1500, 1500}, SampleInterval, ""},
		"a reload":           {[]int{10, 300, 600, 900, 1200, 9500, 10}, SampleInterval, ""},
		"a burst of calls":   {[]int{10, 300, 600, 900, 1200, 1500}, time.Second, ""},
	} {
		var s Sampler
		for n, count := range c.counts {
			at := time.Unix(0, 0).Add(time.Duration(n) * c.apart)
			if s.addLevel(at, count+40); count <= maxDumped {
				s.addCounts(at, []Count{{Plugin: "shop.smx", Count: count}, {Plugin: "CORE", Count: 40}})
			}
		}
		var got string
		for _, problem := range s.problems() {
			got += problem.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
