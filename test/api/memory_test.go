package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestAnImportThatOutgrowsItsLaneMovesOrIsRefused(t *testing.T) {
	wait.Slow(t)
	r := start(t, func(s *settings.Settings) { s.Import.Memory = 48 << 20 })
	value := strings.Repeat("x", 128<<10)
	for app, rows := range map[string]int{"medium": 280, "large": 200} {
		r.Import(header+manyRows(app, rows, value), options{})
	}
	r.Import(header+strings.ReplaceAll(manyRows("large", 200, value), "key.", "more."), options{})

	medium := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "medium", From: "prod", To: "dev"}))
	require.Equal(t, events.Counts{Total: 280, Added: 280}, medium.Counts)
	require.True(t, must(r.Store.Import(r.ctx, medium.ID))(t).Large)
	page := must(r.Admin.Changes(r.ctx, medium.ID, false, client.Paging{Limit: 1000}))(t)
	require.Less(t, len(page.Items), 40, "a page of large values ends early")
	require.NotEmpty(t, page.NextCursor)

	large := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "large", From: "prod", To: "dev"}))
	require.Equal(t, []string{"0 too_much_memory"}, codes(large))
	require.Contains(t, large.ErrorMessage, "more than the 48 MiB")
}
