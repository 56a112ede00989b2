package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) instancesCommand() *cobra.Command {
	var behind bool
	cmd := &cobra.Command{
		Use: "instances APP ENV", Short: "List the running applications that follow a namespace, and their revisions", Args: takes(2),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			return a.listInstances(ctx, c, args[0], args[1], behind)
		}),
	}
	cmd.Flags().BoolVar(&behind, "behind", false, "list only those that do not run the published revision of every layer")
	return cmd
}

func (a *app) listInstances(ctx context.Context, c *client.Client, app, env string, behind bool) error {
	query := client.InstanceQuery{Paging: client.Paging{Limit: 1000}, Behind: behind}
	all, err := c.Instances(ctx, app, env, query)
	if err != nil {
		return err
	}
	for all.NextCursor != "" {
		query.Cursor = all.NextCursor
		next, err := c.Instances(ctx, app, env, query)
		if err != nil {
			return err
		}
		all.Items, all.NextCursor = append(all.Items, next.Items...), next.NextCursor
	}
	return a.show(all, func() {
		state := fmt.Sprintf("%s/%s is at revision %d", all.App, all.Env, all.Revision)
		if all.Revision == 0 {
			state = fmt.Sprintf("Nothing has been published to %s/%s", all.App, all.Env)
		}
		if all.Current+all.Behind == 0 {
			a.say("%s, and no instance follows it.", state)
			return
		}
		a.say("%s. %s: %d current, %d behind.", state, plural(all.Current+all.Behind, "instance"), all.Current, all.Behind)
		rows := [][]string{instanceHeadings("REVISION", "STATE")}
		for _, i := range all.Items {
			state := stateText(i.Current, "current")
			if !i.Current && i.Revision == all.Revision {
				state = "behind in another layer"
			}
			if i.Rollouts != nil {
				state += ", and has import " + strings.Join(i.Rollouts, ", ")
			}
			rows = append(rows, instanceRow(i.Instance, strconv.FormatInt(i.Revision, 10), state))
		}
		a.instanceTable(rows)
	})
}

func (a *app) listImportInstances(ctx context.Context, c *client.Client, id string) error {
	query := client.InstanceQuery{Paging: client.Paging{Limit: 1000}}
	all, err := c.ImportInstances(ctx, id, query)
	if err != nil {
		return err
	}
	for all.NextCursor != "" {
		query.Cursor = all.NextCursor
		next, err := c.ImportInstances(ctx, id, query)
		if err != nil {
			return err
		}
		all.Items, all.NextCursor = append(all.Items, next.Items...), next.NextCursor
	}
	return a.show(all, func() {
		a.say("%s", pickedUpText(all))
		rows := [][]string{instanceHeadings("STATE")}
		for _, i := range all.Items {
			state := stateText(i.PickedUp, "picked up")
			if i.Waits {
				state = "not in this step"
			}
			rows = append(rows, instanceRow(i.Instance, state))
		}
		a.instanceTable(rows)
	})
}

// sayPickedUp adds a line to a published import's outcome, if any instance follows what it changed.
func (a *app) sayPickedUp(ctx context.Context, c *client.Client, imp *events.Import) {
	if a.json || (imp.Status != events.Success && imp.Status != events.Partial) {
		return
	}
	found, err := c.ImportInstances(ctx, imp.ID, client.InstanceQuery{Paging: client.Paging{Limit: 1}})
	switch {
	case err != nil:
		a.say("\nThe instances cannot be listed: %s", err)
	case found.Behind > 0:
		a.say("\n%s For the others: %s", pickedUpText(found), commandLine("imports", imp.ID, "--instances"))
	case found.PickedUp > 0:
		a.say("\n%s", pickedUpText(found))
	}
}

func pickedUpText(found *events.ImportInstances) string {
	total := found.PickedUp + found.Behind
	if total == 0 {
		return "No instance follows anything that this import has published."
	}
	return fmt.Sprintf("Picked up by %d of %s.", found.PickedUp, plural(total, "instance"))
}

func instanceHeadings(more ...string) []string {
	return append([]string{"INSTANCE", "PRINCIPAL", "CLIENT", "READS"}, more...)
}

func instanceRow(i events.Instance, more ...string) []string {
	return append([]string{i.Name, i.Principal, i.Client, i.App + "/" + strings.Join(i.Envs, ",")}, more...)
}

func stateText(upToDate bool, word string) string {
	if upToDate {
		return word
	}
	return "behind"
}

// instanceTable prints nothing if there are only headings.
func (a *app) instanceTable(rows [][]string) {
	if len(rows) > 1 {
		a.say("")
		a.table("", rows)
	}
}
