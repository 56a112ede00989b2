package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress draws a bar on a terminal. update is nil anywhere else. clear removes the bar.
func (a *app) progress() (update func(label string, percent int), clear func()) {
	if !isTerminal(a.err) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(a.err), progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond))
	update = func(label string, percent int) {
		bar.Describe(label)
		_ = bar.Set(min(percent, 99)) // a bar that cannot be drawn stops nothing
	}
	return update, func() { _ = bar.Clear() }
}
