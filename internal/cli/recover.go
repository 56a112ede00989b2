package cli

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
)

// recovered is what `sluice recover --json` prints.
type recovered struct {
	ID          string `json:"id"`
	Revision    int64  `json:"revision"`
	Moved       int    `json:"moved"`
	Held        int    `json:"held"`
	ClockBehind bool   `json:"clockBehind,omitempty"`
}

func (a *app) recoverCommand() *cobra.Command {
	return &cobra.Command{
		Use: "recover", Short: "After restoring a backup, make every cache fetch the restored configuration", Args: takes(0),
		Long: `After a restore, caches hold revisions that the database has forgotten, and would keep their values.
This moves every namespace to a revision above them all, and announces it. No item changes.
Previews that were made before it must be made again.

Run it with the services' own settings: it goes to the database, not to SLUICE_SERVER.
It is safe beside running services. If it is stopped, run it again.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			result, err := node.Recover(cmd.Context(), s, a.logger(s, slog.LevelError))
			if err != nil {
				return fmt.Errorf("recover: %w", err)
			}
			return a.show(recovered(result), func() {
				a.say("Moved %s to revision %d.", plural(result.Moved, "namespace"), result.Revision)
				if result.Held > 0 {
					a.say("Imports under way hold %d more. Each moves when its import ends.", result.Held)
				}
				a.say("Caches fetch the restored configuration once Sluice is running. None needs a restart.")
				if result.ClockBehind {
					a.say("Warning: the database's clock is behind an earlier recovery, so a cache may hold a later revision than this. " +
						"Correct the clock, then run this again.")
				}
			})
		},
	}
}
