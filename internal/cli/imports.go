package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

type importsFlags struct {
	query                         client.ImportQuery
	status, kind, fixIt           string
	changes, errors, wait, reveal bool
	instances                     bool
}

func (a *app) importsCommand() *cobra.Command {
	var f importsFlags
	cmd := &cobra.Command{
		Use: "imports [ID]", Short: "List changes of every kind, or show one: its outcome, changes, errors or fix-it workbook", Args: takes(0, 1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && (f.changes || f.errors || f.wait || f.instances || f.fixIt != "") {
				return usagef("ID is missing")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 0 {
				return a.listImports(ctx, c, f)
			}
			return a.showImport(ctx, c, args[0], f)
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&f.query.Limit, "limit", 20, "how many imports to list, at most 1000")
	flags.StringVar(&f.query.Cursor, "cursor", "", "list the page after the one that printed this")
	flags.StringVar(&f.status, "status", "", "list only imports with this status")
	flags.StringVar(&f.query.Operator, "operator", "", "list only this principal's imports")
	flags.StringVar(&f.query.Author, "author", "", "list only imports whose rows this principal wrote")
	flags.StringVar(&f.kind, "kind", "", "list only imports of this kind, such as file, edit or rollback")
	periodFlags(cmd, "imports that ended", &f.query.Since, &f.query.Until)
	patternFlags(cmd, &f.query.App, &f.query.Env)
	flags.BoolVar(&f.changes, "changes", false, "print every change, with old and new values")
	flags.BoolVar(&f.errors, "errors", false, "print every row error")
	flags.BoolVar(&f.instances, "instances", false, "list the running applications that have picked it up, and those that have not")
	flags.BoolVar(&f.wait, "wait", false, "wait for the import to settle, past any time or baking steps, and exit as \"sluice import\" would")
	flags.StringVarP(&f.fixIt, "output", "o", "", "write the unapplied rows, with reasons, to this xlsx `file`")
	flags.BoolVar(&f.reveal, "reveal", false, "show secrets in the changes or the workbook")
	cmd.MarkFlagsMutuallyExclusive("changes", "errors", "instances", "wait", "output")
	return cmd
}

func (a *app) listImports(ctx context.Context, c *client.Client, f importsFlags) error {
	f.query.Status, f.query.Kind = events.Status(strings.ToUpper(f.status)), events.Kind(strings.ToLower(f.kind))
	page, err := c.Imports(ctx, f.query)
	if err != nil {
		return err
	}
	return a.show(page, func() {
		rows := [][]string{{"ID", "STATUS", "KIND", "OPERATOR", "CREATED", "ROWS", "WHAT", "WHY"}}
		for _, imp := range page.Items {
			counts := a.language.Text(countsOf(imp.Counts))
			if imp.RolledBackInPart {
				counts += " (partly rolled back)"
			} else if imp.RolledBackBy != "" {
				counts += " (rolled back)"
			}
			rows = append(rows, []string{
				imp.ID, statusText(&imp), string(imp.Kind), imp.Operator, timeText(imp.CreatedAt), counts, subjectOf(&imp),
				model.Cut(imp.Reason, 60),
			})
		}
		a.table("", rows)
		if page.NextCursor != "" {
			a.say("For older ones, add: --cursor %s", page.NextCursor)
		}
	})
}

func (a *app) showImport(ctx context.Context, c *client.Client, id string, f importsFlags) error {
	switch {
	case f.changes:
		return a.printEveryChange(ctx, c, id, f.reveal)
	case f.instances:
		return a.listImportInstances(ctx, c, id)
	case f.wait:
		return a.follow(ctx, c)(awaitEnd(ctx, c, id))
	}
	imp, err := c.GetImport(ctx, id, 0)
	if err != nil {
		return err
	}
	if f.errors {
		printPage := func(page []events.RowError) { a.printErrors(imp, page) }
		return everyPage(a, printPage, func(p client.Paging) (*events.Page[events.RowError], error) { return c.Errors(ctx, id, p) })
	}
	if f.fixIt == "" {
		err := a.printOutcome(ctx, c, imp)
		a.sayPickedUp(ctx, c, imp)
		return err
	}
	if err := writeFile(f.fixIt, func(w io.Writer) error { return c.FixIt(ctx, id, f.reveal, w) }); err != nil {
		return fmt.Errorf("the fix-it workbook: %w", err)
	}
	return a.show(imp, func() {
		a.say("Wrote %s. Correct the rows that have a reason, then run: %s", f.fixIt, commandLine("import", f.fixIt))
	})
}

func (a *app) printEveryChange(ctx context.Context, c *client.Client, id string, reveal bool) error {
	printPage := func(page []events.Diff) { a.printChanges(page, true) }
	return everyPage(a, printPage, func(p client.Paging) (*events.Page[events.Diff], error) { return c.Changes(ctx, id, reveal, p) })
}

// subjectOf says where an import is, and of which key or from which file.
func subjectOf(imp *events.Import) string {
	var words []string
	if len(imp.Namespaces) > 0 {
		words = append(words, imp.Namespaces[0].App+"/"+imp.Namespaces[0].Env)
	}
	if imp.NamespaceCount > 1 {
		words = append(words, fmt.Sprintf("+%d", imp.NamespaceCount-1))
	}
	if what := cmp.Or(imp.Key, imp.FileName); what != "" {
		words = append(words, model.Cut(what, 60))
	}
	return cmp.Or(strings.Join(words, " "), "-")
}

// statusText adds to an import's status what an auditor would otherwise miss.
func statusText(imp *events.Import) string {
	switch {
	case imp.Status.Unfinished():
		return fmt.Sprintf("%s (%s)", imp.Status, releaseStatus(imp))
	case imp.Rollout != nil && imp.Rollout.Step > 0 && (imp.Status == events.Failed || imp.Status == events.Cancelled):
		return string(imp.Status) + " (aborted)"
	case imp.Emergency != "":
		return fmt.Sprintf("%s (emergency: %.60s)", imp.Status, imp.Emergency)
	case imp.ErrorCode == "rejected":
		return string(imp.Status) + " (rejected)"
	case imp.ErrorCode == "cancelled" && imp.Proposal != nil:
		return string(imp.Status) + " (withdrawn)"
	case imp.ErrorCode == "proposal_expired", imp.ErrorCode == "preview_expired":
		return string(imp.Status) + " (expired)"
	}
	return string(imp.Status)
}

// everyPage prints a whole list: as text a page at a time, or with --json as one page.
func everyPage[T any](a *app, text func([]T), fetch func(client.Paging) (*events.Page[T], error)) error {
	whole := events.Page[T]{Items: []T{}}
	for paging := (client.Paging{Limit: 1000}); ; {
		page, err := fetch(paging)
		if err != nil {
			return err
		}
		if a.json {
			whole.Items = append(whole.Items, page.Items...)
		} else {
			text(page.Items)
		}
		paging.Cursor = page.NextCursor
		if paging.Cursor == "" {
			return a.show(whole, func() {})
		}
	}
}
