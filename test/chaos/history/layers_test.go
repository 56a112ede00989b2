package history

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
)

// included returns a sound history in which the protected app p includes s, whose second file shortens a list:
//
//	s/x  @1 {h[0]: 1, h[1]: 1}  @2, once p/base includes s, {b: 2, a: 2, h[0]: 2}
func included() *History {
	second := []Row{{"s/x", "b", "2", false}, {"s/x", "a", "2", false}, {"s/x", "h[0]", "2", false}}
	changes := Items{"b": "2", "a": "2", "h[0]": "2", "h[1]": ""}
	base := Items{IncludeKey: "s", "h[0]": "p", "h[1]": "p", "h[2]": "p"}
	h := &History{
		Protected: "p/x",
		Requests: map[string]*Request{
			"first": {Rows: []Row{{"s/x", "h[0]", "1", false}, {"s/x", "h[1]", "1", false}}},
			"base":  {Approvals: []Approval{{Old: Items{IncludeKey: "", "h[0]": "", "h[1]": "", "h[2]": ""}, New: base}}},
			"second": {
				Rows: second, Forms: map[string]events.Form{"a": events.FormPlain}, Lists: []string{"h"},
				Approvals: []Approval{{Old: Items{"b": "", "a": "", "h[0]": "1", "h[1]": "1"}, New: changes}},
			},
		},
		Imports: []events.Import{
			{ID: "1", FileName: "first", Status: events.Success, Counts: events.Counts{Total: 2, Added: 2}},
			{ID: "2", FileName: "base", Status: events.Success, Counts: events.Counts{Total: 4, Added: 4}},
			{ID: "3", FileName: "second", Status: events.Success, Counts: events.Counts{Total: 3, Added: 2, Updated: 1, Pruned: 1}},
		},
		Revisions: map[string][]Revision{
			"s/x":    {{ImportID: "1", Changes: Items{"h[0]": "1", "h[1]": "1"}}, {ImportID: "3", Changes: changes}},
			"p/base": {{ImportID: "2", Changes: base}},
		},
		Audit: []events.AuditRecord{
			{Action: "change", App: "s", Env: "x", Revision: 1, Ref: "1"}, {Action: "change", App: "s", Env: "x", Revision: 2, Ref: "3"},
			{Action: "change", App: "p", Env: "base", Revision: 1, Ref: "2"},
		},
	}
	for key, value := range base {
		h.Requests["base"].Rows = append(h.Requests["base"].Rows, Row{"p/base", key, value, false})
	}
	for i, items := range []Items{{"h[0]": "1", "h[1]": "1"}, {"b": "2", "a": "2", "h[0]": "2"}} {
		layers := []events.NamespaceRef{{App: "p", Env: "base", Revision: 1}, {App: "s", Env: "x", Revision: int64(i + 1)}}
		h.LayeredReads = append(h.LayeredReads, LayeredRead{App: "p", Envs: []string{"x"}, Layers: layers, Digest: items.Digest()})
	}
	for _, row := range second {
		item := events.ResolvedItem{From: "s/x", Key: row.Key, Value: row.Value, Form: h.Requests["second"].Forms[row.Key]}
		h.LayeredReads[1].Items = append(h.LayeredReads[1].Items, item)
	}
	return h
}

func TestFaultsInLayersAndFilesAreFound(t *testing.T) {
	assert.Empty(t, Check(included()))
	for name, c := range map[string]struct {
		breaks Guarantee
		spoil  func(*History)
	}{
		"a list keeps its tail": {Faithful, func(h *History) { h.Revisions["s/x"][1].Changes = Items{"b": "2", "a": "2", "h[0]": "2"} }},
		"a number becomes text": {Faithful, func(h *History) { h.LayeredReads[1].Items[1].Form = "" }},
		"keys change places":    {Faithful, func(h *History) { slices.Reverse(h.LayeredReads[1].Items[:2]) }},
		"two layers' lists mix": {Whole, func(h *History) { h.LayeredReads[0].Digest += Items{"h[2]": "p"}.Digest() }},
		"a shared app is open":  {Approved, func(h *History) { h.Requests["second"].Approvals = nil }},
		"the base is open":      {Approved, func(h *History) { h.Requests["base"].Approvals = nil }},
		"an include is left out": {Whole, func(h *History) {
			r := &h.LayeredReads[0]
			r.Layers, r.Since, r.Digest = r.Layers[:1], map[string]int64{"s/x": 1}, Items{"h[0]": "p", "h[1]": "p", "h[2]": "p"}.Digest()
		}},
	} {
		h := included()
		c.spoil(h)
		found := Check(h)
		if assert.Len(t, found, 1, name) {
			assert.Equal(t, c.breaks, found[0].Guarantee, name)
		}
	}
}
