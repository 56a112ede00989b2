package ingest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/pkg/events"
)

func TestTheStatusThatCountsLeadTo(t *testing.T) {
	type options = events.ImportOptions
	for name, c := range map[string]struct {
		options         options
		failed, batches int
		denied          bool
		want            events.Status
	}{
		"changes":                           {batches: 1, want: events.Running},
		"nothing to change":                 {want: events.Success},
		"a failed row":                      {failed: 1, batches: 1, want: events.Failed},
		"partial":                           {options: options{Partial: true}, failed: 1, batches: 1, want: events.Running},
		"partial, the rest unchanged":       {options: options{Partial: true}, failed: 1, want: events.Partial},
		"partial, every row failed":         {options: options{Partial: true}, failed: 3, want: events.Failed},
		"partial, a row outside the grants": {options: options{Partial: true}, failed: 1, batches: 1, denied: true, want: events.Failed},
		"a preview":                         {options: options{DryRun: true}, batches: 1, want: events.Previewed},
		"a preview of nothing":              {options: options{DryRun: true}, want: events.Previewed},
		"a preview with a failed row":       {options: options{DryRun: true}, failed: 1, batches: 1, want: events.Failed},
	} {
		imp := &model.Import{Spec: model.Spec{Options: c.options}, Result: model.Result{Counts: events.Counts{Total: 3, Failed: c.failed}}}
		assert.Equal(t, c.want, verdict(imp, c.batches, c.denied), name)
	}
}

func TestWhatBecomesOfAnEditsRow(t *testing.T) {
	shop := model.Name{App: "shop", Env: "prod"}
	open, protected := policy.Gate{Open: true}, policy.Gate{Protected: []model.Namespace{{Name: shop}}}
	rightGuess := plan.Row{Outcome: plan.Updated, Marks: plan.Same}
	for name, c := range map[string]struct {
		row  plan.Row
		gate policy.Gate
		want error
	}{
		"an update":                 {plan.Row{Outcome: plan.Updated}, open, nil},
		"a protected update":        {plan.Row{Outcome: plan.Updated}, protected, errNeedsApproval},
		"a protected delete":        {plan.Row{Outcome: plan.Deleted, Delete: true}, protected, errNeedsApproval},
		"no change":                 {plan.Row{Outcome: plan.Unchanged}, protected, errUnchanged},
		"a delete of nothing":       {plan.Row{Outcome: plan.Unchanged, Delete: true, Key: "k"}, open, errNothingThere},
		"a right guess at a secret": {rightGuess, open, errUnchanged},
		"the same, where protected": {rightGuess, protected, errNeedsApproval}, // as a wrong one would be
	} {
		assert.Equal(t, c.want, judgeEdit(&c.row, c.gate, events.Release{}), name)
	}
	assert.Equal(t, errNotNow, judgeEdit(&rightGuess, open, events.Release{Rollout: "10%"}), "as a wrong guess would be")
}
