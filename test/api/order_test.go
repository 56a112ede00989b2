package api

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestAnEarlierUploadNeverOverwritesItsSendersEdit(t *testing.T) {
	r := start(t)
	earlier := must(r.Admin.Import(r.ctx, upload(header+manyRows("shop", 60_000, "uploaded"), options{})))(t)
	edit := func() error {
		_, err := r.Admin.Set(r.ctx, "shop", "prod", "key.000007", events.Edit{Value: "edited"}, client.AnyVersion)
		return err
	}
	err := edit()
	require.Equal(t, events.Success, r.settle(earlier, nil).Status)
	if err != nil {
		require.Equal(t, events.CodeHeld, client.Code(err))
		require.ErrorContains(t, err, "sluice cancel "+earlier.ID)
		require.NoError(t, edit())
	}
	require.Equal(t, "edited", *must(r.Admin.Item(r.ctx, "shop", "prod", "key.000007", client.Read{}))(t).Value)
}

func TestAnEditWaitsUntilItsSendersUploadIsKnownToBeOfAnotherNamespace(t *testing.T) {
	r := start(t, slow)
	earlier := must(r.Admin.Import(r.ctx, upload(header+manyRows("shop", 20_000, "x"), options{})))(t)
	r.set("billing", "prod", "a", "1")
	require.NotEqual(t, events.PhaseValidating, must(r.Admin.GetImport(r.ctx, earlier.ID, 0))(t).Phase)
	r.settle(r.Admin.Cancel(r.ctx, earlier.ID))
}

func TestAnEditBehindAWaitingImportIsRefusedInTheEnd(t *testing.T) {
	wait.Slow(t)
	r := start(t, slow)
	holder := r.holding("billing")
	waiter := must(r.Admin.Import(r.ctx, upload(header+"billing,prod,a,1\nshop,prod,a,1\n", options{})))(t)
	wait.Until(t, "it waits", func() bool { return must(r.Admin.GetImport(r.ctx, waiter.ID, 0))(t).BlockedBy == holder.ID })

	_, err := r.As("writer").Set(r.ctx, "shop", "prod", "a", events.Edit{Value: "2"}, client.AnyVersion)
	require.Equal(t, events.CodeHeld, client.Code(err))
	require.ErrorContains(t, err, "import "+waiter.ID+" by admin was accepted earlier")
	require.Nil(t, r.values("shop", "prod"))
	r.settle(r.Admin.Cancel(r.ctx, holder.ID))
}
