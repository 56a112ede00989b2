package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// ifVersion adds the flag of optimistic locking to an edit.
func ifVersion(cmd *cobra.Command, version *int64) *cobra.Command {
	cmd.Flags().Int64Var(version, "if-version", 0, "refuse unless the item is at this version (0: unless it is absent)")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *version < 0 {
			return usagef("--if-version must not be negative")
		}
		if !cmd.Flags().Changed("if-version") {
			*version = client.AnyVersion
		}
		return nil
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; if a key or value starts with -, put -- before the arguments", err)
	})
	return cmd
}

func (a *app) setCommand() *cobra.Command {
	var version int64
	var description string
	var hotReload, secret, fromStdin bool
	var value string
	cmd := &cobra.Command{
		Use: "set APP ENV KEY [VALUE]", Short: "Publish one value",
		Example: "  sluice set billing prod pool.size 40 --if-version 1\n  sluice set -- billing prod jvm.options -Xmx2g\n" +
			"  sluice set billing prod db.password --stdin <password.txt",
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if fromStdin {
			return takes(3)(cmd, args)
		}
		return takes(4)(cmd, args)
	}
	publish := a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		edit := events.Edit{Value: value}
		if cmd.Flags().Changed("description") {
			edit.Description = &description
		}
		if cmd.Flags().Changed("hot-reload") {
			edit.HotReload = &hotReload
		}
		if cmd.Flags().Changed("secret") {
			edit.Secret = &secret
		}
		item, err := c.Set(ctx, args[0], args[1], args[2], edit, version)
		if err != nil {
			return a.followIfProposed(ctx, c, err)
		}
		a.warnOfEdit(item)
		if !fromStdin && value == "-" && inputIsPiped() {
			fmt.Fprintln(a.err, "Warning: the value is now a hyphen, and the piped input was not read; "+
				"to set that, use --stdin in place of -")
		}
		return a.show(item, func() {
			a.say("%s is %s, at version %d (import %s)", item.Key, valueText(item), item.Version, item.ImportID)
			a.printEffectsOfEdit(item)
		})
	})
	// The value is read first, because the command before the pipe may need the data folder.
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if !fromStdin {
			value = args[3]
		} else if value, err = a.readValue("Value"); err != nil {
			return err
		}
		return publish(cmd, args)
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read the value from standard input, less one final line end")
	cmd.Flags().StringVar(&description, "description", "", "set the description too")
	cmd.Flags().BoolVar(&hotReload, "hot-reload", false, "mark it as reloadable; --hot-reload=false unmarks it")
	cmd.Flags().BoolVar(&secret, "secret", false, "mark it as a secret; --secret=false unmarks it")
	return ifVersion(a.withRelease(a.withForce(cmd)), &version)
}

func (a *app) deleteCommand() *cobra.Command {
	var version int64
	return ifVersion(a.withRelease(a.withForce(&cobra.Command{
		Use: "delete APP ENV KEY", Short: "Delete one key; its history stays", Args: takes(3),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			item, err := c.Delete(ctx, args[0], args[1], args[2], version)
			if err != nil {
				return a.followIfProposed(ctx, c, err)
			}
			a.warnOfEdit(item)
			return a.show(item, func() {
				if item.ImportID == "" {
					a.say("%s had not been published, and no instance gets it any more.", item.Key)
					return
				}
				a.say("Deleted %s at revision %d. To undo: %s", item.Key, item.Version, commandLine("rollback", item.ImportID))
				a.printEffectsOfEdit(item)
			})
		}),
	})), &version)
}

func (a *app) warnOfEdit(item *events.Item) {
	if item.Warning != "" {
		fmt.Fprintln(a.err, "Warning:", item.Warning)
	}
}

func (a *app) printEffectsOfEdit(item *events.Item) {
	if item.Effects != nil {
		a.printEffects(*item.Effects)
	}
}
