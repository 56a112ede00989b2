package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/model"
)

// patternFlags adds the flags that choose namespaces.
func patternFlags(cmd *cobra.Command, app, env *string) {
	cmd.Flags().Var(patternFlag{app}, "app", "only apps that fit this, in which * stands for any text")
	cmd.Flags().Var(patternFlag{env}, "env", "only envs that fit this")
}

// patternFlag may not be empty, or a script's unset variable would choose everything.
type patternFlag struct{ pattern *string }

func (f patternFlag) Set(text string) error {
	if isBlank(text) {
		return errors.New("is empty; to choose all, leave it out")
	}
	*f.pattern = text
	return nil
}

func (f patternFlag) String() string { return *f.pattern }

func (patternFlag) Type() string { return "PATTERN" }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

const timeHelp = `14:05 or "2027-01-05 14:05" in this machine's zone, RFC 3339, or an age such as 2h`

// periodFlags adds the flags that narrow a list to some time.
func periodFlags(cmd *cobra.Command, listed string, since, until *time.Time) {
	cmd.Flags().Var(timeFlag{at: since, past: true}, "since", "list only "+listed+" from this time on: "+timeHelp)
	cmd.Flags().Var(timeFlag{at: until}, "until", "list only "+listed+" before this time")
}

// localLayouts are the forms of a time in this machine's zone. One with no date is today's.
var localLayouts = []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02T15:04:05"}

// parseTime reads a TIME: RFC 3339, a local time, or an age such as 2h or 7d.
func parseTime(text string, now time.Time) (at time.Time, isAge bool, err error) {
	text = strings.TrimSpace(text)
	for _, layout := range localLayouts {
		for _, dated := range []string{text, now.Format("2006-01-02 ") + text} {
			if written, err := time.Parse(layout, dated); err == nil {
				at, _ = time.ParseInLocation(layout, dated, now.Location()) // it has just been read
				if at.Format(layout) != written.Format(layout) {
					return at, false, errors.New("does not exist here, because the clocks go forward then; choose another")
				}
				return at, false, nil
			}
		}
	}
	if at, err = time.Parse(time.RFC3339, text); err == nil {
		return at, false, nil
	}
	if at, err = model.ParseTime(text, now); err != nil {
		err = errors.New(`must be a time such as "2027-01-05 14:05", 14:05 or 2027-01-05T14:05:00+08:00, or an age such as 30m, 2h or 7d`)
	}
	return at, true, err
}

// parsePastTime is parseTime for the start of something that has happened. Today's 14:05 may not have come, and would match nothing.
func parsePastTime(text string, now time.Time) (time.Time, error) {
	at, _, err := parseTime(text, now)
	if isDated := strings.Contains(text, "-"); err == nil && !isDated && at.After(now) {
		err = fmt.Errorf("has not come yet today; for yesterday's, write %q", at.AddDate(0, 0, -1).Format("2006-01-02 15:04"))
	}
	return at, err
}

// timeFlag is a flag that takes a TIME.
type timeFlag struct {
	at   *time.Time
	past bool
}

func (f timeFlag) Set(text string) (err error) {
	if f.past {
		*f.at, err = parsePastTime(text, time.Now())
	} else {
		*f.at, _, err = parseTime(text, time.Now())
	}
	return err
}

func (f timeFlag) String() string {
	if f.at.IsZero() {
		return ""
	}
	return f.at.Format(time.RFC3339)
}

func (timeFlag) Type() string { return "TIME" }
