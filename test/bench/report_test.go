//go:build bench

package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"
)

var (
	repeats   = flag.Int("repeats", 3, "runs of each large measurement")
	largeRows = flag.Int("rows", 1_000_000, "rows in a large import")
)

var figures, targets []string

func TestMain(m *testing.M) {
	status := m.Run()
	fmt.Println("\n| Measurement | Median | Range | Runs |\n|---|---|---|---|")
	for _, line := range figures {
		fmt.Println(line)
	}
	fmt.Println("\n| Target | Wanted | Measured | |\n|---|---|---|---|")
	for _, line := range targets {
		fmt.Println(line)
	}
	os.Exit(status)
}

// samples holds measurements by name, in the order of their first.
type samples struct {
	t      *testing.T
	values map[string][]float64
	names  []string
	units  map[string]string
}

// newSamples adds its medians to the report when the test ends.
func newSamples(t *testing.T) *samples {
	s := &samples{t: t, values: map[string][]float64{}, units: map[string]string{}}
	t.Cleanup(func() {
		for _, name := range s.names {
			all := s.values[name]
			figures = append(figures, fmt.Sprintf("| %s | %.3g %s | %.3g–%.3g | %d |", name, s.median(name), s.units[name], slices.Min(all), slices.Max(all), len(all)))
		}
	})
	return s
}

func (s *samples) add(name string, value float64, unit string) {
	if s.values[name] == nil {
		s.names, s.units[name] = append(s.names, name), unit
	}
	if s.values[name] = append(s.values[name], value); len(s.values[name]) <= *repeats {
		s.t.Logf("%s: %.3g %s", name, value, unit)
	}
}

func (s *samples) time(name string, took time.Duration) { s.add(name, took.Seconds(), "s") }

func (s *samples) median(name string) float64 { return quantile(s.values[name], 0.5) }

func (s *samples) ratio(a, b string) float64 { return s.median(a) / s.median(b) }

func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN() // -run left that measurement out
	}
	return slices.Sorted(slices.Values(values))[min(int(q*float64(len(values))), len(values)-1)]
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func atMost(what string, got, limit float64)  { target(what, "≤", got, limit, got <= limit) }
func atLeast(what string, got, limit float64) { target(what, "≥", got, limit, got >= limit) }

func target(what, sign string, got, limit float64, met bool) {
	targets = append(targets, fmt.Sprintf("| %s | %s %g | %.3g | %s |", what, sign, limit, got, map[bool]string{true: "met", false: "**missed**"}[met]))
}
