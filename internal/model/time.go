package model

import (
	"regexp"
	"strconv"
	"time"
)

var (
	errTimeForm error = Say("bad_time", "must be a time such as 2025-01-31T09:00:00Z, or an age such as 30m, 2h or 7d")
	ageForm           = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)
)

// ParseTime reads an RFC 3339 time, or an age such as 2h, 7d or 1d12h, which counts back from now. A day is 24 hours.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	parts := ageForm.FindStringSubmatch(text)
	if parts == nil || text == "" {
		return time.Time{}, errTimeForm
	}
	days, _ := strconv.Atoi(parts[1]) // digits, or nothing
	at := now.Add(-time.Duration(days) * 24 * time.Hour)
	if parts[2] == "" {
		return at, nil
	}
	rest, err := time.ParseDuration(parts[2])
	if err != nil {
		return time.Time{}, errTimeForm
	}
	return at.Add(-rest), nil
}
