package cli

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
)

func (a *app) rekeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rekey", Short: "Seal the secrets that are stored in the clear, or move to a new master key", Args: takes(0),
		Long: `Seal the secrets and files that are stored in the clear, under SLUICE_SECRETS_KEY.
With SLUICE_SECRETS_OLD_KEY set too, move from that master key to the new one.

Run it with the services' own settings: it goes to the database and the blob store, not to
SLUICE_SERVER. It is safe beside running services. If it is stopped, run it again.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			result, err := node.Rekey(cmd.Context(), s, a.logger(s, slog.LevelError))
			if err != nil {
				return fmt.Errorf("rekey: %w", err)
			}
			return a.show(result, func() {
				a.say("Sealed %s and %s that were in the clear.", plural(result.Versions, "value"), plural(result.Files, "file"))
				if result.Moved {
					a.say("Moved to the new master key. Remove SLUICE_SECRETS_OLD_KEY, but keep that key for as long as its backups.")
				}
				if result.Versions+result.Files > 0 {
					a.say("Earlier backups, binary logs and Kafka messages still hold them, until those expire.")
				}
			})
		},
	}
}
