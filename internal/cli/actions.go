package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// withReason adds --reason to a command that changes configuration.
func (a *app) withReason(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.reason, "reason", "", "why the change is made; history and reports show it")
	return cmd
}

// withForce adds --force and --reason to a command that has no other use for force.
func (a *app) withForce(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.force, "force", false, "go ahead even if a secret would be emptied, or applications cut off")
	return a.withReason(cmd)
}

func (a *app) applyCommand() *cobra.Command {
	return a.withRelease(a.withReason(&cobra.Command{
		Use: "apply ID", Short: "Publish a preview, unless what it changes has changed since", Args: takes(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			return a.follow(ctx, c)(c.Apply(ctx, args[0]))
		}),
	}))
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use: "cancel ID", Short: "Stop an import, discard a preview, a proposal or a schedule, or abort a rollout", Args: takes(1),
		Annotations: map[string]string{beforeResume: "yes"},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			imp, err := c.Cancel(ctx, args[0])
			if err != nil {
				return err
			}
			if a.startWorkers != nil {
				a.startWorkers()
			}
			if !imp.Status.Settled() {
				if imp, err = a.await(ctx, c, imp); err != nil {
					return err
				}
			}
			return a.show(imp, func() {
				a.say("Import %s is %s. Nothing was published.", imp.ID, imp.Status)
				if imp.Rollout != nil && imp.Rollout.Step > 0 {
					a.say("Its instances get the published values again.")
				}
			})
		}),
	}
}

func (a *app) retryCommand() *cobra.Command {
	return a.followUp("retry ID", "Import the rows that an import did not apply", (*client.Client).Retry)
}

func (a *app) rollbackCommand() *cobra.Command {
	return a.followUp("rollback ID", "Undo an import, as a new import", (*client.Client).Rollback)
}

// startFollowUp is the client's method that starts a retry or a rollback.
type startFollowUp func(c *client.Client, ctx context.Context, id string, options client.FollowUp) (*events.Import, error)

func (a *app) followUp(use, short string, start startFollowUp) *cobra.Command {
	var options client.FollowUp
	cmd := &cobra.Command{
		Use: use, Short: short, Args: takes(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			return a.follow(ctx, c)(start(c, ctx, args[0], options))
		}),
	}
	cmd.Flags().BoolVar(&options.Partial, "partial", false, "publish the valid rows even if others fail")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "show what would change")
	cmd.Flags().BoolVar(&options.Force, "force", false, "overwrite keys that have changed since, empty secrets, or cut applications off")
	return a.withRelease(a.withReason(cmd))
}
