package store_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func TestBothWaysOfPublishingFollowOneRuleOfOrder(t *testing.T) {
	unread := func(r *rig, sender string) *job { return r.accept(sender, events.ImportOptions{}) }
	holding := func(name model.Name) func(*rig, string) *job {
		return func(r *rig, sender string) *job {
			j := unread(r, sender)
			require.True(r.t, j.queue(name))
			return j
		}
	}
	// It holds nothing, because it also wants a namespace that a third import has.
	waiting := func(r *rig, sender string) *job {
		holding(bank)(r, "carl")
		j := unread(r, sender)
		require.False(r.t, j.queue(shop, bank))
		return j
	}
	previewing := func(r *rig, sender string) *job { return r.accept(sender, events.ImportOptions{DryRun: true}) }

	for name, c := range map[string]struct {
		earlier func(*rig, string) *job
		sender  string
		// blocks is whether bob's import to shop must wait, and overtaken whether it need not if it may overtake.
		blocks, overtaken bool
	}{
		"his own unread import":             {unread, "bob", true, false},
		"another's unread import":           {unread, "ann", false, false},
		"his own unread preview":            {previewing, "bob", false, false},
		"his own holder":                    {holding(shop), "bob", true, false},
		"another's holder":                  {holding(shop), "ann", true, false},
		"his own holder of something else":  {holding(bank), "bob", false, false},
		"his own import in the queue":       {waiting, "bob", true, false},
		"another's import that is in queue": {waiting, "ann", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			earlier := c.earlier(r, c.sender)
			goesFirst := func(overtakes bool) bool {
				small := r.appending(shop, fmt.Sprint(overtakes))
				small.Overtakes = overtakes
				_, err := r.PublishSmall(r.ctx, []store.Small{small})
				if first, ok := errors.AsType[*model.QueueError](err); ok {
					require.Equal(t, earlier.id, first.ImportID)
					return true
				}
				require.NoError(t, err)
				return false
			}
			assert.Equal(t, c.blocks, goesFirst(false), "the short way")
			assert.Equal(t, c.blocks && !c.overtaken, goesFirst(true), "the short way, overtaking")
			assert.Equal(t, c.blocks, !unread(r, "bob").queue(shop), "the staged way")
		})
	}
}
