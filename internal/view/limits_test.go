package view

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

// huge takes six bytes of JSON for each character.
var huge = strings.Repeat("<", 200_000)

var longestRequest = &events.Request{Source: huge[:events.MaxIdentityLength], ID: huge[:events.MaxIdentityLength]}

// requireForms checks that an event and its reduced form fit their limits and their schema, and say the same.
func requireForms(t *testing.T, c store.Completion, kept ...string) {
	schema, err := jsonschema.NewCompiler().Compile("../../api/schemas/" + c.Topic + ".v1.json")
	require.NoError(t, err)
	bare, err := Reduce([]byte(c.Payload))
	require.NoError(t, err)
	for i, form := range []string{c.Payload, string(bare)} {
		require.Less(t, len(form), []int{512 << 10, 32 << 10}[i])
		event, err := jsonschema.UnmarshalJSON(strings.NewReader(form))
		require.NoError(t, err)
		require.NoError(t, schema.Validate(event))
		for _, text := range kept {
			require.True(t, strings.Contains(form, text), "form %d lacks %s", i, text)
		}
	}
}

func TestTheLargestImportEvent(t *testing.T) {
	imp := &model.Import{ID: "i", Kind: events.KindFile, Status: events.Failed, Phase: events.PhaseDone}
	imp.Actor.Name, imp.FileName, imp.Request = huge[:256], huge, longestRequest
	imp.Options = events.ImportOptions{App: huge, Env: huge, Sheet: huge, Encoding: huge, Format: huge, Profiles: huge, Reason: huge[:1000]}
	imp.Proposal = &model.Proposal{Round: 1, Needed: policy.MaxApprovals}
	for i := range policy.MaxApprovals {
		imp.Proposal.Approvals = append(imp.Proposal.Approvals, model.Approval{Actor: model.Actor{Name: huge[:256-i]}, Comment: huge[:1000]})
	}
	e := events.RowError{Sheet: huge, App: huge, Env: huge, Key: huge, Field: huge, Message: huge, Params: map[string]string{"want": huge}}
	imp.Result = model.Result{
		Counts: events.Counts{Total: 7, Failed: 7}, Errors: slices.Repeat([]events.RowError{e}, events.Shown),
		Remarks: model.Remarks{ErrorMessage: huge, Messages: slices.Repeat([]model.Message{{Text: huge + "!"}}, 100)},
	}
	var standing model.Standing
	standing.Named = slices.Grow(standing.Named, events.Shown)[:events.Shown]
	for i := range standing.Named {
		standing.Named[i].Name = model.Name{App: strings.Repeat("a", 256), Env: strings.Repeat("e", 128)}
	}
	c, err := Reporter{}.ImportCompleted(imp, standing)
	require.NoError(t, err)
	requireForms(t, c, `"id":"i"`, `"status":"FAILED"`, `"failed":7`, "/api/v1/imports/i", `"request"`)
	require.True(t, imp.Errors[0].Params["want"] == huge, "the record was changed")
}

func TestTheLargestTaskEvent(t *testing.T) {
	task := &tasks.Task{ID: "t", Status: events.Failed}
	task.ReportCode, task.Format, task.FileName, task.ErrorMessage, task.Request = huge, huge, huge, huge, longestRequest
	c, err := TaskCompleted(task)
	require.NoError(t, err)
	requireForms(t, c, `"id":"t"`, `"status":"FAILED"`, "…", `"request"`)
}

func TestStoredErrorsAreCutAndShownAsCut(t *testing.T) {
	for message, wantCut := range map[string]bool{strings.Repeat("值", maxText): false, huge: true} {
		fault := model.Fault{Message: message, Params: []string{"want", message}}
		imp := &model.Import{Result: model.Result{Errors: InputErrors(&model.Refusal{Faults: []model.Fault{fault}})}}
		stored, err := json.Marshal(imp.Result)
		require.NoError(t, err)
		require.Less(t, len(stored), 16<<10)
		shown := Import(imp, model.Standing{}, catalog.English)
		require.Equal(t, imp.Errors, shown.Errors)
		require.Equal(t, wantCut, len(shown.Warnings) == 1)
	}
}
