package source

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

func TestStoredInputsNameTheirSources(t *testing.T) {
	for stored, want := range map[string]Source{
		`{"file": "uploads/a"}`:                                    File("uploads/a"),
		`{"items": "uploads/a"}`:                                   Items("uploads/a"),
		`{"unappliedOf": "a"}`:                                     Unapplied("a"),
		`{"unappliedOf": "plans/a.0"}`:                             HeldEdit("plans/a.0"),
		`{"rollbackOf": "a"}`:                                      Rollback("a"),
		`{"replacement": "uploads/a"}`:                             Replacement("uploads/a"),
		`{"promotion": {"app": "a", "from": "dev", "to": "prod"}}`: Promotion{Promotion: events.Promotion{App: "a", From: "dev", To: "prod"}},
		`{"restoration": {"app": "a", "env": "b", "revision": 2}}`: Restoration{App: "a", Env: "b", Revision: 2},
		`{"retirement": {"app": "a"}}`:                             Retirement{App: "a"},
	} {
		assert.JSONEq(t, stored, text(t, Input(want)))
		var in model.Input
		require.NoError(t, json.Unmarshal([]byte(stored), &in))
		assert.Equal(t, want, Of(in))
		in["large"] = json.RawMessage("true") // as formats 1 and 2 have it
		assert.Equal(t, want, Of(in))
	}
}

func text(t *testing.T, in model.Input) string {
	encoded, err := json.Marshal(in)
	require.NoError(t, err)
	return string(encoded)
}

func TestAnInputWithNoSourceIsNotReadAsNoRows(t *testing.T) {
	for _, in := range []model.Input{nil, {"large": json.RawMessage("true")}, {"unheardOf": json.RawMessage(`"a"`)}} {
		err := Reader{}.Read(t.Context(), &model.Import{Spec: model.Spec{Input: in}}, &plan.Table{})
		assert.ErrorContains(t, err, "before any rows were stored", text(t, in))
	}
}

func TestWhatARetryReads(t *testing.T) {
	retirement := Retirement{App: "shop"}
	for name, c := range map[string]struct {
		input model.Input
		plan  string
		want  Source
	}{
		"a file that was planned":     {Input(File("uploads/p")), "plans/p.1", Unapplied("p")},
		"a file that was not":         {Input(File("uploads/p")), "", File("uploads/p")},
		"a request that stored none":  {model.Input{"large": json.RawMessage("true")}, "", nil},
		"a planned replacement":       {Input(Replacement("uploads/p")), "plans/p.1", Unapplied("p")},
		"a replacement that was not":  {Input(Replacement("uploads/p")), "", nil},
		"a planned retirement":        {Input(retirement), "plans/p.1", retirement},
		"a retirement that was not":   {Input(retirement), "", nil},
		"an edit, once it's approved": {Input(HeldEdit("plans/p.0")), "", HeldEdit("plans/p.0")},
	} {
		parent := &model.Import{ID: "p", Spec: model.Spec{Input: c.input}, Result: model.Result{Plan: c.plan}}
		assert.Equal(t, c.want, ForRetry(parent), name)
	}
}
