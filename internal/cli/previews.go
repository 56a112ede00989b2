package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) promoteCommand() *cobra.Command {
	var onExisting string
	var keys []string
	cmd := &cobra.Command{
		Use: "promote APP FROM TO", Short: "Preview copying an app from one env to another, without its secrets", Args: takes(3),
		PreRunE: func(*cobra.Command, []string) error { return checkOnExisting(onExisting) },
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		promotion := events.Promotion{App: args[0], From: args[1], To: args[2], OnExisting: onExisting}
		if cmd.Flags().Changed("keys") {
			return a.follow(ctx, c)(c.PromoteKeys(ctx, promotion, keys))
		}
		return a.follow(ctx, c)(c.Promote(ctx, promotion))
	})
	cmd.Flags().StringVar(&onExisting, "on-existing", "", onExistingHelp)
	cmd.Flags().StringSliceVar(&keys, "keys", nil, "only these keys, as `a,b`; \"sluice diff\" lists those that differ")
	return a.withForce(cmd)
}

func (a *app) restoreCommand() *cobra.Command {
	var r events.Restoration
	var to time.Time
	cmd := &cobra.Command{
		Use: "restore", Short: "Preview putting configuration back as it was at a moment, or at a revision", Args: takes(0),
		Example: "  sluice restore --to 2h\n  sluice restore --to 14:05 --app 'billing*' --env prod\n" +
			"  sluice restore --app billing --env prod --revision 7",
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			if !to.IsZero() {
				r.To = to.Format(time.RFC3339Nano)
			}
			return a.follow(ctx, c)(c.Restore(ctx, r))
		}),
	}
	cmd.Flags().Var(timeFlag{at: &to, past: true}, "to", "the moment: "+timeHelp)
	cmd.Flags().Int64Var(&r.Revision, "revision", 0, "a revision of the one namespace that --app and --env name")
	patternFlags(cmd, &r.App, &r.Env)
	cmd.Flags().BoolVar(&r.Partial, "partial", false, "leave out namespaces whose history is gone, and rows that fail")
	cmd.MarkFlagsOneRequired("to", "revision")
	cmd.MarkFlagsMutuallyExclusive("to", "revision")
	return a.withForce(cmd)
}

func (a *app) replaceCommand() *cobra.Command {
	var r events.Replacement
	var fromStdin bool
	cmd := &cobra.Command{
		Use: "replace OLD NEW", Short: "Preview changing a text in every value that holds it, in the same case",
		Example: "  sluice replace db-1.internal db-2.internal --env prod\n" +
			"  sluice replace --stdin --reveal --key '*.password' <old-and-new.txt",
		Args: func(cmd *cobra.Command, args []string) error {
			if fromStdin {
				return takes(0)(cmd, args)
			}
			return takes(2)(cmd, args)
		},
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if fromStdin {
				args, err = a.readLines("Old", "New")
			}
			if err == nil {
				r.Old, r.New = args[0], args[1]
			}
			return err
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			return a.follow(ctx, c)(c.Replace(ctx, r))
		}),
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read OLD and NEW from standard input, on two lines")
	cmd.Flags().Var(patternFlag{&r.Key}, "key", "only keys that fit this")
	patternFlags(cmd, &r.App, &r.Env)
	cmd.Flags().BoolVar(&r.Reveal, "reveal", false, "change secrets too, where you have the reveal grant: whole values or whole fields")
	cmd.Flags().BoolVar(&r.Partial, "partial", false, "leave out rows that fail")
	return a.withForce(cmd)
}

func (a *app) retireCommand() *cobra.Command {
	return a.withForce(&cobra.Command{
		Use: "retire APP [ENV]", Short: "Preview deleting an app or one of its envs, and taking it off the lists", Args: takes(1, 2),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if slices.ContainsFunc(args, isBlank) {
				return usagef("APP or ENV is empty; to retire every env, leave ENV out")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			r := events.Retirement{App: args[0]}
			if len(args) == 2 {
				r.Env = args[1]
			}
			return a.follow(ctx, c)(c.Retire(ctx, r))
		}),
	})
}
