package api

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// protected makes prod need one approval, and live two. Ann also has the token ann-ci.
func protected(s *settings.Settings) {
	s.Protect = policy.Protection{{App: "*", Env: "prod"}, {App: "shop", Env: "live", Approvals: new(2)}}
	add := func(name, person, env string, allow ...auth.Action) {
		s.Principals = append(s.Principals, auth.Principal{
			Name: name, Person: person, Tokens: []string{auth.Hash(name)}, Grants: []auth.Grant{{App: "*", Env: env, Allow: allow}},
		})
	}
	add("ann", "", "*", auth.Write, auth.Approve)
	add("ann-ci", "ann", "*", auth.Write, auth.Approve)
	add("bob", "", "*", auth.Write, auth.Approve)
	add("cy", "", "*", auth.Approve)
	add("prod-lead", "", "prod", auth.Approve)
	add("checker", "", "*", auth.Propose)
}

// propose uploads rows as a principal, and returns the proposal that they become.
func (r *rig) propose(token, rows string, o options) *events.Import {
	r.t.Helper()
	imp := r.settle(r.As(token).Import(r.ctx, upload(header+rows, o)))
	require.Equal(r.t, events.Proposed, imp.Status, imp.ErrorMessage)
	return imp
}

// approve returns a proposal once a principal's approval has had its effect.
func (r *rig) approve(token string, imp *events.Import) *events.Import {
	r.t.Helper()
	return r.settle(r.As(token).Approve(r.ctx, imp.ID, events.Consent{}))
}

// publishApproved takes rows through the gate.
func (r *rig) publishApproved(rows string) *events.Import {
	r.t.Helper()
	imp := r.approve("bob", r.propose(nodetest.AdminToken, rows, options{}))
	require.Equal(r.t, events.Success, imp.Status, imp.ErrorMessage)
	return imp
}

func requireCode(t *testing.T, want int) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		require.Equal(t, want, client.Code(err), "%v", err)
	}
}
