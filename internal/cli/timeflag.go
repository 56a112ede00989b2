package cli

import (
	"time"

	"github.com/sluice/sluice/internal/model"
)

// timeFlag is a flag that takes an RFC 3339 time, or an age such as 2h or 7d.
type timeFlag struct{ at *time.Time }

func (f timeFlag) Set(text string) (err error) {
	*f.at, err = model.ParseTime(text, time.Now())
	return err
}

func (f timeFlag) String() string {
	if f.at.IsZero() {
		return ""
	}
	return f.at.Format(time.RFC3339)
}

func (timeFlag) Type() string { return "TIME" }
