// Package wait is how tests wait for something that gives no signal: they ask until it holds, or a deadline has passed.
package wait

import (
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen.
const Patience = 2 * time.Minute

// Until fails the test unless something comes to hold. holds runs on the test's goroutine, so it may use require.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !Within(Patience, holds) {
		t.Fatalf("waited %s until %s", Patience, what)
	}
}

// Within reports whether something came to hold in time. It asks ever less often, so that a long wait costs little.
func Within(limit time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; !holds(); pause = min(pause*9/8, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Slow leaves a test that takes seconds out of a -short run.
func Slow(t testing.TB) {
	if testing.Short() {
		t.Skip("it is slow")
	}
}
