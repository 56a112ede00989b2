package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) auditCommand() *cobra.Command {
	var query client.AuditQuery
	cmd := &cobra.Command{
		Use: "audit", Short: "List who changed, revealed or exported what, and who was refused", Args: takes(0),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			query.Action = strings.ToLower(query.Action)
			page, err := c.Audit(ctx, query)
			if err != nil {
				return err
			}
			return a.show(page, func() { a.printAudit(page) })
		}),
	}
	flags := cmd.Flags()
	periodFlags(cmd, "records", &query.Since, &query.Until)
	flags.StringVar(&query.Principal, "principal", "", "list only this principal's records")
	flags.StringVar(&query.Action, "action", "", "list only one of "+model.AuditActionNames())
	patternFlags(cmd, &query.App, &query.Env)
	flags.StringVar(&query.Key, "key", "", "list only the records that name this key: its edits, and reveals of it alone")
	flags.IntVar(&query.Limit, "limit", 100, "how many records to list, at most 1000")
	flags.StringVar(&query.Cursor, "cursor", "", "list the page after the one that printed this")
	return cmd
}

func (a *app) printAudit(page *events.Page[events.AuditRecord]) {
	if len(page.Items) == 0 {
		a.say("No records match.")
		return
	}
	rows := [][]string{{"TIME", "PRINCIPAL", "ACTION", "NAMESPACE", "KEY", "ID", "DETAIL"}}
	for _, r := range page.Items {
		namespace := "-"
		if r.App != "" {
			namespace = r.App + "/" + r.Env
		}
		if r.Revision > 0 {
			namespace += fmt.Sprintf("@%d", r.Revision)
		}
		rows = append(rows, []string{
			timeText(r.Time), cmp.Or(r.Principal, "-"), r.Action, namespace, cmp.Or(r.Key, "-"), cmp.Or(r.Ref, "-"), r.Detail,
		})
	}
	a.table("", rows)
	if page.NextCursor != "" {
		a.say("For older ones, add: --cursor %s", page.NextCursor)
	}
}
