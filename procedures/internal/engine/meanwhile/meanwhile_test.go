package meanwhile

import "testing"

func TestWorkStartsUnaskedAndRunsOnce(t *testing.T) {
	runs := make(chan struct{})
	wait := Do(func() int {
		close(runs) // a second run would panic
		return 7
	})
	<-runs
	if first, second := wait(), wait(); first != 7 || second != 7 {
		t.Errorf("the results are %d and %d", first, second)
	}
}

func TestAPanicReachesWhoeverWaits(t *testing.T) {
	runs := make(chan struct{})
	wait := Do(func() int {
		close(runs)
		panic("broken")
	})
	<-runs
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	wait()
}
