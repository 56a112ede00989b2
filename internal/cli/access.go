package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) accessCommand() *cobra.Command {
	return &cobra.Command{
		Use: "access APP ENV", Short: "List who can read, reveal, write and approve in a namespace", Args: takes(2),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			access, err := c.Access(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return a.show(access, func() { a.printAccess(access) })
		}),
	}
}

func (a *app) printAccess(access *events.Access) {
	if access.Approvals == 0 {
		a.say("%s/%s is not protected.", access.App, access.Env)
	} else {
		a.say("A change to %s/%s needs %s.", access.App, access.Env, plural(access.Approvals, "approval"))
	}
	rows := [][]string{{"PRINCIPAL", "MAY", "WRITES IN LOWER LAYERS", "THROUGH"}}
	for _, p := range access.Principals {
		name := p.Name
		if p.Person != "" {
			name += " (" + p.Person + ")"
		}
		if !p.Expires.IsZero() {
			name += " until " + timeText(p.Expires)
		}
		beneath := cmp.Or(strings.Join(p.WritesBeneath, ", "), "-")
		if p.Admin {
			beneath = "all, as an admin"
		}
		rows = append(rows, []string{name, cmp.Or(strings.Join(p.Allow, ", "), "-"), beneath, strings.Join(p.WaysIn, "; ")})
	}
	a.table("", rows)
}
