package retention_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
)

func TestAuditRecordsHaveTheirOwnRetention(t *testing.T) {
	r := start(t)
	record := model.AuditRecord{Action: model.AuditReveal}
	require.NoError(t, r.Store.Audit(t.Context(), slices.Repeat([]model.AuditRecord{record}, store.SweepRows+1)...))
	r.exec("UPDATE audit SET created_at = created_at - ? WHERE action = 'reveal'", (400 * day).Milliseconds())
	all := r.count("audit")

	require.Empty(t, r.pass(settings.Defaults().Retention))
	require.Empty(t, r.pass(settings.Retention{Audit: 401 * day}))
	require.Equal(t, map[string]int64{"audit_records": store.SweepRows + 1}, r.pass(settings.Retention{Audit: day}))
	require.Equal(t, all-store.SweepRows-1, r.count("audit"))
}
