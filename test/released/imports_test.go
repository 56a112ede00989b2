package released

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (s *server) finishCutOff(t *testing.T) {
	imp := await(t, s.Client, s.ids.CutOff, events.Success)
	assert.Equal(t, events.Counts{Total: 6, Added: 4, Updated: 1, Deleted: 1}, imp.Counts)
	assert.Equal(t, []string{
		`revision 2`,
		`v2 analyzer=standard`,
		`v2 replicas=3 "Copies" hot`,
		`v2 shards=5`,
	}, s.items(t, "search", "prod", revealed))
	assert.Equal(t, []string{
		`revision 1`,
		`v1 index.password=staged-password secret`,
		`v1 replicas=2 "Copies" hot`,
	}, s.items(t, "search", "staging", revealed))
}

func (s *server) applyPreview(t *testing.T) {
	counts := events.Counts{Total: 4, Added: 1, Updated: 1, Deleted: 1, Unchanged: 1, Pruned: 1}
	assert.Equal(t, counts, await(t, s.Client, s.ids.Preview, events.Previewed).Counts)
	assert.Equal(t, []string{
		`added: none -> api.token masked secret`,
		`deleted: banner=hello -> none`,
		`pruned: old.theme=dark -> none`,
		`updated: page.size=20 -> page.size=50 "Items on a page" hot`,
	}, s.changes(t, s.ids.Preview, false))

	_, err := s.Apply(t.Context(), s.ids.Preview)
	require.NoError(t, err)
	assert.Equal(t, counts, await(t, s.Client, s.ids.Preview, events.Success).Counts)
	assert.Equal(t, []string{
		`revision 2`,
		`v2 api.token=preview-token secret`,
		`v1 currency=EUR`,
		`v2 page.size=50 "Items on a page" hot`,
	}, s.items(t, "shop", "prod", revealed))
}

func (s *server) readFailed(t *testing.T) {
	imp := await(t, s.Client, s.ids.Failed, events.Failed)
	assert.Equal(t, "failed.csv", imp.FileName)
	assert.Equal(t, events.Counts{Total: 5, NotApplied: 1, Failed: 4}, imp.Counts)
	assert.Equal(t, []string{
		"row 3 mail/prod retries, hotReload: invalid_boolean",
		"row 4 mail/prod relay.login, value: rule_enum",
		"row 5 mail/prod relay.host, dependsOn: dependency_failed",
		"row 6 mail/prod footer, dependsOn: dependency_missing",
	}, s.rowErrors(t, s.ids.Failed))
}

func (s *server) downloadFixIt(t *testing.T) {
	columns := []string{"source (sluice)", "app", "env", "key", "value", "description", "hot reload", "secret", "depends on"}
	assert.Equal(t, []string{
		"row 3|mail|prod|retries|3||maybe||",
		"row 4|mail|prod|relay.login|******||false|true|#KEEP",
		"row 5|mail|prod|relay.host|relay.internal||false|#KEEP|relay.login",
		"row 6|mail|prod|footer|bye||false|#KEEP|no.such.key",
		"row 2|mail|prod|sender|postmaster|From address|true|#KEEP|#KEEP",
	}, s.fixIt(t, s.ids.Failed, false, columns...))
	assert.Contains(t, s.fixIt(t, s.ids.Failed, true, "key", "value"), "relay.login|refused-login")

	reasons := s.fixIt(t, s.ids.Failed, false, "reason (sluice)")
	require.Len(t, reasons, 5)
	assert.Contains(t, reasons[0], "hotReload must be true or false")
	assert.Contains(t, reasons[1], "a rule says that the value must be one of allowed")
	assert.NotContains(t, reasons[1], "refused-login")
	assert.Contains(t, reasons[2], "the row depends on relay.login, which failed on row 4")
	assert.Contains(t, reasons[3], "the row depends on no.such.key, which will not exist after this import")
	assert.Contains(t, reasons[4], "not applied")
}

// The rule that refused relay.login is gone, so that row and the one that depends on it now pass.
func (s *server) retryFailed(t *testing.T) {
	imp, err := s.Retry(t.Context(), s.ids.Failed, client.FollowUp{Partial: true})
	require.NoError(t, err)
	imp = await(t, s.Client, imp.ID, events.Partial)
	assert.Equal(t, events.Counts{Total: 5, Added: 2, Updated: 1, Failed: 2}, imp.Counts)
	assert.Equal(t, []string{
		"row 3 mail/prod retries, hotReload: invalid_boolean",
		"row 6 mail/prod footer, dependsOn: dependency_missing",
	}, s.rowErrors(t, imp.ID))
	assert.Equal(t, []string{
		`revision 2`,
		`v2 relay.host=relay.internal`,
		`v2 relay.login=refused-login secret`,
		`v2 sender=postmaster "From address" hot`,
	}, s.items(t, "mail", "prod", revealed))
}

func (s *server) rollBack(t *testing.T) {
	imp, err := s.Rollback(t.Context(), s.ids.Second, client.FollowUp{})
	require.NoError(t, err)
	imp = await(t, s.Client, imp.ID, events.Success)
	assert.Equal(t, events.Counts{Total: 4, Added: 1, Updated: 2, Deleted: 1}, imp.Counts)
	assert.Equal(t, []string{
		`revision 5`,
		`v5 db.password=first-password secret`,
		`v1 greeting=你好, "world" "问候语"`,
		`v5 pool.size=10 "Connections" hot`,
		`v2 smtp.login=secret-now secret`,
		`v5 tax.rate=0.20 "VAT" hot`,
	}, s.items(t, "billing", "prod", revealed))
}
