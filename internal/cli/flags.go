package cli

import (
	"errors"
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
