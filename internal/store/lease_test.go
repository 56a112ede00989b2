package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func TestWorkDoesNotWaitForAClockThatWasSetBack(t *testing.T) {
	r := newRig(t)
	r.accept("ann", events.ImportOptions{})
	for _, duty := range []int64{store.OutboxDuty, store.RetentionDuty} {
		_, err := r.ClaimDuty(r.ctx, duty)
		require.NoError(t, err)
	}
	candidates, err := r.Candidates(r.ctx)
	require.NoError(t, err)
	require.Empty(t, candidates)
	_, err = r.ClaimDuty(r.ctx, store.OutboxDuty)
	require.ErrorIs(t, err, store.ErrMovedOn)

	for _, table := range []string{"imports", "duties"} {
		require.NoError(t, r.DB.Exec(r.ctx, "UPDATE "+table+" SET due_at = due_at + 3600000"))
	}
	candidates, err = r.Candidates(r.ctx)
	require.NoError(t, err)
	require.Len(t, candidates, 1)
	_, err = r.Claim(r.ctx, candidates[0].Lease)
	require.NoError(t, err)
	_, err = r.ClaimDuty(r.ctx, store.OutboxDuty)
	require.NoError(t, err)
	_, err = r.ClaimDuty(r.ctx, store.RetentionDuty)
	require.ErrorIs(t, err, store.ErrMovedOn, "retention may rightly be an hour away")
}
