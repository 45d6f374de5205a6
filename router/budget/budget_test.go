package budget

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestBudgetsRefillAndAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(2)
		if got := fmt.Sprint(b.Spend("a"), b.Spend("a"), b.Spend("a"), b.Spend("b")); got != "true true false true" {
			t.Errorf("at once: %s", got)
		}
		time.Sleep(31 * time.Second)
		if got := fmt.Sprint(b.Spend("a"), b.Spend("a")); got != "true false" {
			t.Errorf("after half a minute: %s", got)
		}
		time.Sleep(2 * time.Minute)
		if b.Spend("c"); len(b.buckets) != 1 {
			t.Errorf("%d buckets are kept, want 1", len(b.buckets))
		}
	})
}

func TestARefusalCostsNothingAndSaysHowLongToWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(6)
		if got := fmt.Sprint(b.SpendN("a", 5), b.SpendN("a", 3), b.SpendN("a", 1), b.SpendN("a", 1)); got != "0s 20s 0s 10s" {
			t.Errorf("the waits are %s", got)
		}
		if b.Refund("a"); !b.Spend("a") {
			t.Error("a refund gave nothing back")
		}
	})
}

func TestZeroSetsNoLimit(t *testing.T) {
	if wait := New(0).SpendN("a", 1000); wait != 0 {
		t.Errorf("the wait is %s", wait)
	}
}
