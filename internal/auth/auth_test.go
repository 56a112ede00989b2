package auth

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestGrantsDoNotCombineAcrossNamespaces(t *testing.T) {
	p := Principal{Grants: []Grant{{App: "Shop*", Env: "dev", Allow: []Action{Write}}, {App: "bank", Env: "prod", Allow: []Action{Reveal}}}}
	require.True(t, p.Can(Write, "shop-eu", "dev"))
	require.True(t, p.Can(Read, "bank", "prod"))
	require.False(t, p.Can(Reveal, "shop", "dev"))
	require.False(t, p.Can(Write, "bank", "prod"))
	require.False(t, p.Can(Read, "shop", "prod"))
	require.False(t, p.Can(Read, "my-shop", "dev"))
	require.False(t, p.CanEverywhere(Read))
}

func TestAuditIncludesNothingAndNothingIncludesIt(t *testing.T) {
	p := Principal{Grants: []Grant{{App: "*", Env: "*", Allow: []Action{Audit}}, {App: "shop", Env: "*", Allow: []Action{Audit, Write}}}}
	require.False(t, p.Can(Read, "bank", "prod"))
	require.True(t, p.Can(Read, "shop", "prod"))
	require.True(t, p.CanEverywhere(Audit))
	p = Principal{Grants: []Grant{{App: "*", Env: "*", Allow: []Action{Read, Write, Reveal}}}}
	require.False(t, p.CanSomewhere(Audit))
}

func TestNoTokenIsNobody(t *testing.T) {
	d, err := NewDirectory("", nil)
	require.NoError(t, err)
	require.False(t, d.HasTokens())
	require.Nil(t, d.ByToken(""))
	require.False(t, d.ByActor(model.Actor{Name: "removed"}).CanSomewhere(Read))
}

func TestBadPrincipalsAreAllNamedWithoutTheirTokens(t *testing.T) {
	_, err := NewDirectory("root", []Principal{
		{Name: "admin"},
		{Name: "a", Tokens: []string{"hunter2", Hash("root")}, Sources: []string{"s"}},
		{Name: "b", Sources: []string{"s"}, Grants: []Grant{{App: "x", Allow: []Action{"delete"}}}},
	})
	for _, fault := range []string{"the name is taken", "tokens[0] is not a hash", "tokens[1] is used twice", "listed twice", "needs app, env", `allows "delete"`} {
		require.ErrorContains(t, err, fault)
	}
	require.NotContains(t, err.Error(), "hunter2")
}
