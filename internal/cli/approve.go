package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) approveCommand() *cobra.Command {
	var consent events.Consent
	cmd := &cobra.Command{
		Use: "approve ID", Short: "Approve someone else's proposal, which publishes it once it has enough approvals", Args: takes(1),
		Example: "  sluice imports --status proposed\n  sluice imports ID\n  sluice approve ID --comment \"checked with the DBA\"",
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("emergency") && strings.TrimSpace(consent.Emergency) == "" {
				return usagef("--emergency needs a reason")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if consent.Round == 0 && !a.json && isTerminal(os.Stdin) {
				var err error
				if consent.Round, err = a.review(ctx, c, args[0]); err != nil {
					return err
				}
			}
			return a.follow(ctx, c)(c.Approve(ctx, args[0], consent))
		}),
	}
	cmd.Flags().StringVar(&consent.Comment, "comment", "", "a comment for the author and the audit log")
	cmd.Flags().StringVar(&consent.Emergency, "emergency", "",
		"as an admin, publish without the approvals for this `reason`; it raises an alert")
	cmd.Flags().IntVar(&consent.Round, "round", 0,
		"the round that you reviewed; without it, a terminal shows the changes and asks, and a script approves only round 1")
	cmd.MarkFlagsMutuallyExclusive("comment", "emergency")
	return cmd
}

// review shows a proposal's changes, and returns their round if the person at the terminal agrees to them.
func (a *app) review(ctx context.Context, c *client.Client, id string) (round int, err error) {
	imp, err := c.GetImport(ctx, id, 0)
	if err != nil || imp.Status != events.Proposed {
		return 0, err // approving it says what is wrong
	}
	a.printSummary(imp)
	if err := a.printEveryChange(ctx, c, id, false); err != nil {
		return 0, err
	}
	fmt.Fprint(a.err, "\n", a.language.Sayf("approve.ask", "Approve round {round}? [y/N] ", "round", imp.Proposal.Round))
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
	if !slices.Contains([]string{"y", "yes", "是"}, strings.ToLower(strings.TrimSpace(answer))) {
		return 0, errors.New("nothing was approved")
	}
	return imp.Proposal.Round, nil
}

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use: "reject ID", Short: "Turn a proposal down", Args: takes(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			imp, err := c.Reject(ctx, args[0], reason)
			if err != nil {
				return err
			}
			return a.show(imp, func() { a.say("Import %s is %s. Nothing was published.", imp.ID, statusText(imp)) })
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "what the author is told")
	_ = cmd.MarkFlagRequired("reason") // it fails only for a flag that does not exist
	return cmd
}

// followIfProposed takes the error of an edit, and follows its import if the edit was not published at once.
func (a *app) followIfProposed(ctx context.Context, c *client.Client, err error) error {
	if proposed, ok := errors.AsType[*client.ProposedError](err); ok {
		return a.follow(ctx, c)(proposed.Import, nil)
	}
	return err
}

// printCredits says who stands behind an import, and why, where there is more to say than its operator.
func (a *app) printCredits(imp *events.Import) {
	if imp.Proposal != nil || (imp.Author != "" && imp.Author != imp.Operator) {
		a.say("Author: %s", imp.Author)
	}
	if imp.Reason != "" {
		a.say("Reason: %s", imp.Reason)
	}
	if imp.Proposal == nil {
		return
	}
	for _, approval := range imp.Proposal.Approvals {
		verb := "Approved"
		if approval.Emergency {
			verb = "Passed in an emergency"
		}
		a.say("%s by %s", verb, strings.TrimSuffix(approval.Approver+": "+approval.Comment, ": "))
	}
	if imp.Status == events.Proposed {
		a.say("Nothing is published yet: it has %d of %s.", len(imp.Proposal.Approvals), plural(imp.Proposal.Needed, "approval"))
	}
}
