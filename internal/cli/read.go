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

const revealHelp = "show secret values; needs the reveal grant"

func (a *app) getCommand() *cobra.Command {
	var read client.Read
	cmd := &cobra.Command{
		Use: "get [APP [ENV [KEY]]]", Short: "List namespaces, or print a namespace's items, or one value", Args: takes(0, 1, 2, 3),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("revision") && (read.Revision < 1 || len(args) < 2) {
				return usagef("--revision needs APP and ENV, and revisions start at 1")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			switch len(args) {
			case 2:
				return a.printNamespace(c.Namespace(ctx, args[0], args[1], read))
			case 3:
				return a.printValue(c.Item(ctx, args[0], args[1], args[2], read))
			}
			return everyPage(a, a.printNamespaces, func(p client.Paging) (*events.Page[events.NamespaceRef], error) {
				return c.Namespaces(ctx, strings.Join(args, ""), p)
			})
		}),
	}
	cmd.Flags().Int64Var(&read.Revision, "revision", 0, "read an earlier revision")
	cmd.Flags().BoolVar(&read.Reveal, "reveal", false, revealHelp)
	return cmd
}

func (a *app) printNamespaces(all []events.NamespaceRef) {
	rows := [][]string{{"APP", "ENV", "REVISION"}}
	for _, ns := range all {
		rows = append(rows, []string{ns.App, ns.Env, strconv.FormatInt(ns.Revision, 10)})
	}
	a.table("", rows)
}

func (a *app) printNamespace(ns *events.Namespace, err error) error {
	if err != nil {
		return err
	}
	a.warnIfStale(ns.Stale)
	return a.show(ns, func() {
		a.say("%s/%s, revision %d, %s", ns.App, ns.Env, ns.Revision, plural(len(ns.Items), "item"))
		rows := [][]string{{"KEY", "VALUE", "VERSION", "FLAGS", "DESCRIPTION"}}
		for _, item := range ns.Items {
			version := strconv.FormatInt(item.Version, 10)
			rows = append(rows, []string{item.Key, valueText(&item), version, flagsText(&item), item.Description})
		}
		a.table("", rows)
	})
}

func (a *app) warnIfStale(stale bool) {
	if stale {
		fmt.Fprintln(a.err, "Warning: the server cannot reach its database, so this is from its memory and may be out of date")
	}
}

func flagsText(item *events.Item) string {
	var flags []string
	if item.HotReload {
		flags = append(flags, "hot")
	}
	if item.Secret {
		flags = append(flags, "secret")
	}
	if item.Form == events.FormFile {
		flags = append(flags, "file")
	}
	return strings.Join(flags, ",")
}

// printValue prints the value alone. Control characters are escaped only on a terminal, so a script gets the exact value.
func (a *app) printValue(item *events.Item, err error) error {
	if err != nil {
		return err
	}
	if item.Value == nil && !a.json && !isTerminal(a.out) {
		// A script would take the mask for the value.
		return &events.Error{Code: events.CodeForbidden, Details: []events.Detail{},
			Message: item.Key + " is a secret; add --reveal to print it, which needs the reveal grant"}
	}
	a.warnIfStale(item.Stale)
	return a.show(item, func() {
		switch {
		case item.Value == nil:
			fmt.Fprintln(a.out, events.Mask)
			fmt.Fprintln(a.err, "The value is a secret; add --reveal to see it.")
		case isTerminal(a.out):
			fmt.Fprintln(a.out, printable(*item.Value, "\n\t"))
		default:
			fmt.Fprintln(a.out, *item.Value)
		}
	})
}

func (a *app) historyCommand() *cobra.Command {
	var reveal bool
	cmd := &cobra.Command{
		Use: "history APP ENV KEY", Short: "List a key's versions, with who made each", Args: takes(3),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			return everyPage(a, a.printVersions, func(p client.Paging) (*events.Page[events.Version], error) {
				return c.History(ctx, args[0], args[1], args[2], reveal, p)
			})
		}),
	}
	cmd.Flags().BoolVar(&reveal, "reveal", false, revealHelp)
	return cmd
}

func (a *app) printVersions(versions []events.Version) {
	const usualColumns = 6
	rows := [][]string{{"VERSION", "WHEN", "OPERATOR", "IMPORT", "FLAGS", "VALUE", "AUTHOR", "APPROVERS", "REASON"}}
	credited := false
	for _, v := range versions {
		approvers := ""
		if v.Approvers != nil {
			approvers = strings.Join(*v.Approvers, ", ")
		}
		if v.Emergency != "" {
			approvers += " (emergency: " + v.Emergency + ")"
		}
		value := valueText(&v.Item)
		if v.SecretChange != "" {
			value += " (" + string(v.SecretChange) + ")"
		}
		rows = append(rows, []string{
			strconv.FormatInt(v.Version, 10), timeText(v.CreatedAt), v.Operator, v.ImportID, flagsText(&v.Item), value,
			v.Author, approvers, v.Reason,
		})
		credited = credited || (v.Author != "" && v.Author != v.Operator) || approvers != "" || v.Reason != ""
	}
	for i := 0; i < len(rows) && !credited; i++ {
		rows[i] = rows[i][:usualColumns]
	}
	a.table("", rows)
}
