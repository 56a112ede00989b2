package cli

import (
	"context"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) searchCommand() *cobra.Command {
	var query client.SearchQuery
	cmd := &cobra.Command{
		Use: "search TEXT", Short: "Find the keys and values that hold a text, in any case and every namespace", Args: takes(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			query.Text = args[0]
			page, err := c.Search(ctx, query)
			if err != nil {
				return err
			}
			return a.show(page, func() { a.printMatches(page, query.Reveal) })
		}),
	}
	patternFlags(cmd, &query.App, &query.Env)
	cmd.Flags().BoolVar(&query.Reveal, "reveal", false, "search and show secrets too, where you have the reveal grant")
	cmd.Flags().IntVar(&query.Limit, "limit", 100, "how many items to list, at most 1000")
	cmd.Flags().StringVar(&query.Cursor, "cursor", "", "list the page after the one that printed this")
	return cmd
}

func (a *app) printMatches(page *events.Page[events.Match], revealed bool) {
	switch {
	case len(page.Items) == 0 && revealed:
		a.say("Nothing matches.")
		return
	case len(page.Items) == 0:
		a.say("Nothing matches. Secret values are searched only with --reveal.")
		return
	}
	rows := [][]string{{"APP", "ENV", "KEY", "VALUE"}}
	for _, m := range page.Items {
		rows = append(rows, []string{m.App, m.Env, m.Key, valueText(&m.Item)})
	}
	a.table("", rows)
	if page.NextCursor != "" {
		a.say("For more, add: --cursor %s", page.NextCursor)
	}
}

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use: "diff APP ENV[@REVISION] ENV[@REVISION]", Short: "Compare two envs of an app, or two revisions", Args: takes(3),
		Example: "  sluice diff billing staging prod\n  sluice diff billing prod@7 prod",
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			left, right := parseSide(args[1]), parseSide(args[2])
			// The server takes a missing second env for an empty one, which would hide a misspelling.
			if _, err := c.Compare(ctx, args[0], right, left, client.Paging{Limit: 1}); err != nil {
				return err
			}
			printPage := func(page []events.Comparison) { a.printComparisons(args[1], args[2], page) }
			return everyPage(a, printPage, func(p client.Paging) (*events.Page[events.Comparison], error) {
				return c.Compare(ctx, args[0], left, right, p)
			})
		}),
	}
}

var atRevision = regexp.MustCompile(`^(.+)@([1-9][0-9]{0,17})$`)

func parseSide(text string) client.Side {
	parts := atRevision.FindStringSubmatch(text)
	if parts == nil {
		return client.Side{Env: text}
	}
	revision, _ := strconv.ParseInt(parts[2], 10, 64) // the pattern has checked it
	return client.Side{Env: parts[1], Revision: revision}
}

func (a *app) printComparisons(left, right string, page []events.Comparison) {
	if len(page) == 0 {
		a.say("%s and %s are the same.", left, right)
		return
	}
	var rows [][]string
	for _, c := range page {
		if c.Left != nil && c.Right != nil && (c.Left.Masked || c.Right.Masked) {
			rows = append(rows, []string{"? " + c.Key, "secrets are not compared"})
		} else {
			rows = append(rows, diffRows(events.Diff{Key: c.Key, Old: c.Left, New: c.Right}, false)...)
		}
	}
	a.say("%s → %s", left, right)
	a.table("  ", rows)
}
