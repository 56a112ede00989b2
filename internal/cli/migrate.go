package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
)

func (a *app) migrateCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "migrate", Short: "Bring the database's schema up to date, or move a data folder into it", Args: takes(0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("from-data-dir") {
				err = a.moveFolder(cmd.Context(), folder)
			} else {
				err = a.withNode(cmd.Context(), func(n *node.Node) error { return a.migrateSchema(cmd.Context(), n) })
			}
			if err != nil {
				return fmt.Errorf("migrate: %w", err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&folder, "from-data-dir", "", "copy all of this data `folder` into the empty installation that the settings name")
	return cmd
}

func (a *app) migrateSchema(ctx context.Context, n *node.Node) error {
	before, after, err := n.Store.SchemaVersion(ctx)
	if err != nil {
		return err
	}
	if err := n.Migrate(ctx); err != nil {
		return err
	}
	return a.show(map[string]int64{"from": before, "to": after}, func() {
		a.say("The schema is at version %d; it was at %d.", after, before)
	})
}

func (a *app) moveFolder(ctx context.Context, folder string) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	// It is often run as a job, so it writes a line for each tenth, and no bar.
	last := ""
	progress := func(step string, done, total int) {
		if line := fmt.Sprintf("%s: %d%%", step, 10*(10*done/max(total, 1))); line != last {
			last = line
			fmt.Fprintln(a.err, line)
		}
	}
	moved, err := node.Move(ctx, s, folder, progress, a.logger(s, slog.LevelError))
	if err != nil {
		return err
	}
	return a.show(moved, func() {
		if moved.Already {
			a.say("This folder has been moved here already.")
			return
		}
		a.say("Copied and checked %s and %s. The folder is unchanged.", plural(moved.Rows, "row"), plural(moved.Files, "file"))
		a.say("Start the services with the same principals. To keep the admin's token, set SLUICE_ADMIN_TOKEN to the folder's admin-token.")
	})
}
