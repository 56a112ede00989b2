package model

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2025, 1, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2025-01-01T08:00:00+08:00": "2025-01-01 00:00:00",
		"2h":                        "2025-01-31 10:00:00",
		"7d":                        "2025-01-24 12:00:00",
		"1d1h30m":                   "2025-01-30 10:30:00",
		"0s":                        "2025-01-31 12:00:00",
	} {
		at, err := ParseTime(text, now)
		require.NoError(t, err, text)
		require.Equal(t, want, at.UTC().Format(time.DateTime), text)
	}
	for _, text := range []string{"", "d", "7", "-2h", "1d-2h", "1.5d", "999999d", "2025-01-31", "yesterday"} {
		_, err := ParseTime(text, now)
		require.Error(t, err, text)
	}
}
