package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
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
