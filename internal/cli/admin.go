package cli

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/node"
)

// release is set by the linker in `make dist`.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(0),
		RunE: func(*cobra.Command, []string) error {
			return a.show(map[string]string{"version": version(), "go": runtime.Version()}, func() {
				a.say("sluice %s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			})
		},
	}
}

func (a *app) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use: "token", Short: "Make a token, and the hash of it that goes in the settings file", Args: takes(0),
		RunE: func(*cobra.Command, []string) error {
			token := auth.NewToken()
			return a.show(map[string]string{"token": token, "hash": auth.Hash(token)}, func() {
				a.say("token: %s\nhash:  %s", token, auth.Hash(token))
				fmt.Fprintln(a.err, "Give the token to its user; it is not stored. "+
					"Put the hash in a principal's tokens in the settings file.")
			})
		},
	}
}

func (a *app) recoverCommand() *cobra.Command {
	return &cobra.Command{
		Use: "recover", Short: "After restoring a backup, make every cache fetch the restored configuration", Args: takes(0),
		Long: `After a restore, caches hold revisions that the database has forgotten, and would keep their values.
This moves every namespace to a revision above them all, and announces it. No item changes.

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
			return a.show(result, func() {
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

func (a *app) rekeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rekey", Short: "Move to a new master key, or take up a rotated one", Args: takes(0),
		Long: `Move from the master key in SLUICE_SECRETS_OLD_KEY, or in the data folder, to the one in SLUICE_SECRETS_KEY.
It also seals at once anything that an earlier release stored in the clear.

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
				a.say("The data keys are under the master key. Sealed %s and %s that were in the clear.",
					plural(result.Versions, "value"), plural(result.Files, "file"))
				if result.Moved {
					a.say("Moved to the new master key. Remove SLUICE_SECRETS_OLD_KEY, or the data folder's file secrets-key, " +
						"but keep that key for as long as its backups.")
				}
				if result.Versions+result.Files > 0 {
					a.say("Earlier backups, binary logs and Kafka messages still hold them, until those expire.")
				}
			})
		},
	}
}
