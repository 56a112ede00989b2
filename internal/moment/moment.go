// Package moment reads a point in time as people write it in a flag or a query.
package moment

import (
	"regexp"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/model"
)

var (
	errForm error = model.Say("bad_time", "must be a time such as 2025-01-31T09:00:00Z, or an age such as 30m, 2h or 7d")
	age           = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)
)

// Parse reads an RFC 3339 time, or an age such as 2h, 7d or 1d12h, which counts back from now. A day is 24 hours.
func Parse(text string, now time.Time) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	parts := age.FindStringSubmatch(text)
	if parts == nil || text == "" {
		return time.Time{}, errForm
	}
	days, _ := strconv.Atoi(parts[1]) // digits, or nothing
	at := now.Add(-time.Duration(days) * 24 * time.Hour)
	if parts[2] == "" {
		return at, nil
	}
	rest, err := time.ParseDuration(parts[2])
	if err != nil {
		return time.Time{}, errForm
	}
	return at.Add(-rest), nil
}
