package history

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
)

// withRollouts makes a sound history's second import a rollout that finished, and its third one that the edit aborted.
func withRollouts() *History {
	h := sound()
	h.Requests["two"].Release.Rollout = "50%"
	three := h.Requests["three"]
	three.Release.Rollout, three.Hotfix, three.Cancel = "50%", "e", NotAsked
	h.Imports[cancelled].ErrorCode = "overridden"
	sight := func(revision int64, items Items, rollouts ...string) LayeredRead {
		return LayeredRead{Layers: []events.NamespaceRef{{App: "a", Env: "x", Revision: revision}}, Digest: items.Digest(), Rollouts: rollouts}
	}
	h.Watched = map[string][]LayeredRead{"pod": {
		sight(1, Items{"k": "1", "j": "1"}), sight(1, Items{"k": "2"}, "i2"), sight(2, Items{"k": "2"}),
		sight(3, Items{"k": "3", "j": "1"}, "i3"), sight(4, Items{"k": "e", "j": "1"}),
	}}
	return h
}

func TestEachBreakOfARolloutIsNamed(t *testing.T) {
	assert.Empty(t, Check(withRollouts()))
	for says, spoil := range map[string]func(h *History, sights []LayeredRead){
		"other items":           func(_ *History, sights []LayeredRead) { sights[1].Digest = Items{"k": "2", "j": "1"}.Digest() },
		"which was not aborted": func(_ *History, sights []LayeredRead) { sights[2] = sights[0] },
		"over its hotfix":       func(_ *History, sights []LayeredRead) { sights[3].Layers[0].Revision = 4 },
		"got it again":          func(h *History, sights []LayeredRead) { h.Watched["pod"] = append(sights, sights[3]) },
		"after it had ended":    func(_ *History, sights []LayeredRead) { sights[3].Ended = []string{"i3"} },
		"still has":             func(h *History, sights []LayeredRead) { h.LayeredCaches = sights[3:4] },
		"nobody asked":          func(h *History, _ []LayeredRead) { h.Requests["two"].Release = events.Release{} },
	} {
		h := withRollouts()
		spoil(h, h.Watched["pod"])
		assert.Regexp(t, `^\[.*Gradual: .*`+says, fmt.Sprint(Check(h)))
	}
}
