package cli

import (
	"fmt"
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

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "migrate", Short: "Bring the database's schema up to date", Args: takes(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withNode(cmd.Context(), func(n *node.Node) error {
				before, after, err := n.Store.SchemaVersion(cmd.Context())
				if err == nil {
					err = n.Migrate(cmd.Context())
				}
				if err != nil {
					return fmt.Errorf("migrate: %w", err)
				}
				return a.show(map[string]int64{"from": before, "to": after}, func() {
					a.say("The schema is at version %d; it was at %d.", after, before)
				})
			})
		},
	}
}
