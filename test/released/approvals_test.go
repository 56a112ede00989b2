package released

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// These steps are for what format 2 added.

func (s *server) readAudit(t *testing.T) {
	page, err := s.Audit(t.Context(), client.AuditQuery{App: "legacy"})
	require.NoError(t, err)
	var lines []string
	for _, r := range page.Items {
		lines = append(lines, fmt.Sprintf("%s %s %s/%s %q at %d: %s", r.Principal, r.Action, r.App, r.Env, r.Key, r.Revision, r.Detail))
	}
	assert.Equal(t, []string{
		`admin change legacy/prod "" at 2: kind=retirement`,
		`admin apply legacy/prod "" at 0: author=admin`,
		`admin change legacy/prod "mode" at 1: kind=edit`,
	}, lines)
}

func (s *server) readChinese(t *testing.T) {
	proposal := await(t, s.WithLanguage("zh"), s.ids.Proposal, events.Proposed)
	assert.Equal(t, []string{`已忽略无法识别的列："owner"`}, proposal.Warnings)
	assert.Equal(t, []string{"unknown_columns"}, proposal.WarningCodes)
	failed := await(t, s.WithLanguage("zh"), s.ids.Failed, events.Failed)
	assert.Equal(t, "5 行中有 4 行出错，未发布任何内容", failed.ErrorMessage)
	assert.Equal(t, "rows_failed", failed.ErrorCode)
	assert.Empty(t, failed.Warnings)
}

func (s *server) approveProposals(t *testing.T) {
	for _, id := range []string{s.ids.Proposal, s.ids.Edit} {
		_, err := s.approver.Approve(t.Context(), id, events.Consent{Round: 1})
		require.NoError(t, err)
		assert.Equal(t, []string{"approver"}, await(t, s.Client, id, events.Success).Approvers)
	}
	assert.Equal(t, []string{
		`revision 2`,
		`v2 api.token=edited-token secret`,
		`v1 gateway.password=proposed-password secret`,
		`v1 limit=100`,
	}, s.items(t, "payments", "prod", revealed))
}

func (s *server) undoRetirement(t *testing.T) {
	listed := func() []events.NamespaceRef {
		page, err := s.Namespaces(t.Context(), "legacy", client.Paging{})
		require.NoError(t, err)
		return page.Items
	}
	assert.Empty(t, listed())
	imp, err := s.Rollback(t.Context(), s.ids.Retirement, client.FollowUp{})
	require.NoError(t, err)
	await(t, s.Client, imp.ID, events.Success)
	assert.Equal(t, []events.NamespaceRef{{App: "legacy", Env: "prod", Revision: 3}}, listed())
}
