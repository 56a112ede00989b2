package auth

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
)

const home, partner = "https://id.example.com", "https://id.example.org"

const site = `
- {name: devs, claims: [{issuer: HOME, groups: [dev, ops]}], grants: [{app: shop, env: dev, allow: [write]}]}
- {name: leads, claims: [{issuer: HOME, groups: lead}], grants: [{app: shop, env: prod, allow: [read]}]}
- {name: by-mail, claims: [{issuer: HOME, email: "*@example.net"}], grants: [{app: mail, env: dev, allow: [read]}]}
- {name: ci, claims: [{issuer: PARTNER, repo.id: 7, ref: main}], grants: [{app: ci, env: dev, allow: [read]}]}
- {name: past, claims: [{issuer: HOME, groups: dev}], expires: 2020-01-01T00:00:00Z, admin: true, sources: [past]}
- {name: laptop, person: Ann@Example.com, sources: [laptop]}
- {name: desktop, person: ann@example.com, sources: [desktop]}
- {name: shared, claims: [{issuer: HOME, groups: shared}], sources: [shared]}
- {name: robot@example.com, sources: [robot]}
`

func directory(t *testing.T, text string) *Directory {
	var principals []Principal
	require.NoError(t, yaml.Unmarshal([]byte(strings.NewReplacer("HOME", home, "PARTNER", partner).Replace(text)), &principals))
	d, err := NewDirectory("", principals, Issuer{URL: home, ClientID: "sluice"}, Issuer{URL: partner, Audience: "sluice"})
	require.NoError(t, err)
	return d
}

func person(subject, email string, groups ...string) Claims {
	return Claims{"sub": {subject}, "email": {email}, "email_verified": {"true"}, "groups": groups}
}

func TestClaimsSelectPrincipalsWhoseGrantsAddUp(t *testing.T) {
	d := directory(t, site)
	ann := d.ByClaims(home, person("1", "ann@example.com", "other", "dev", "lead"))
	require.Equal(t, []string{"devs", "leads"}, ann.Actor().Principals)
	require.True(t, ann.Can(Write, "shop", "dev"))
	require.True(t, ann.Can(Read, "shop", "prod"))
	require.False(t, ann.Can(Write, "shop", "prod"))
	require.Nil(t, d.BySource("past"))

	selected := func(issuer string, claims Claims) []string { return d.ByClaims(issuer, claims).Actor().Principals }
	require.Empty(t, selected(partner, person("1", "ann@example.com", "dev")))
	require.Equal(t, []string{"by-mail"}, selected(home, person("2", "bob@example.net")))
	require.Empty(t, selected(home, Claims{"sub": {"2"}, "email": {"bob@example.net"}}))
	job := map[string]any{"sub": "job", "repo": map[string]any{"id": json.Number("7")}, "ref": "main"}
	require.Equal(t, []string{"ci"}, selected(partner, FlattenClaims(job)))
	job["ref"] = "topic"
	require.Empty(t, selected(partner, FlattenClaims(job)))
}

func TestStoredWorkHasTheGrantsOfToday(t *testing.T) {
	stored, err := json.Marshal(directory(t, site).ByClaims(home, person("1", "ann@example.com", "private", "dev", "lead")).Actor())
	require.NoError(t, err)
	require.NotContains(t, string(stored), "private")
	var actor model.Actor
	require.NoError(t, json.Unmarshal(stored, &actor))

	p := directory(t, strings.Replace(site, "groups: lead", "groups: chief", 1)).ByActor(actor)
	require.True(t, p.Can(Write, "shop", "dev"))
	require.False(t, p.Can(Read, "shop", "prod"))
	require.False(t, directory(t, "[{name: ann@example.com, admin: true}]").ByActor(actor).CanSomewhere(Read))
}

func TestNoCallerHasAnotherOnesName(t *testing.T) {
	d := directory(t, site)
	for want, p := range map[string]*Principal{
		"ann@example.com":                       d.ByClaims(home, person("1", "ann@example.com")),
		"ann@example.com (id.example.org)":      d.ByClaims(partner, person("1", "ann@example.com")),
		"ann@example.com (2 at id.example.com)": d.ByClaims(home, Claims{"sub": {"2"}, "email": {"ann@example.com"}}),
		"Robot@example.com (id.example.com)":    d.ByClaims(home, person("3", "Robot@example.com")),
		"admin (4 at id.example.com)":           d.ByClaims(home, person("4", "admin")),
		"admin (id.example.com)":                d.ByClaims(home, Claims{"sub": {"admin"}, "preferred_username": {"a\nb"}}),
	} {
		require.Equal(t, want, p.Name)
	}
	for _, subject := range []string{"ann (2 at", strings.Repeat("x", 255)} {
		require.Regexp(t, `^sha256:\w{64} \(id.example.com\)$`, d.ByClaims(home, Claims{"sub": {subject}}).Name)
	}
}

func TestOnePersonIsKnownThroughEveryTokenAndSignIn(t *testing.T) {
	d := directory(t, site)
	ann := d.ByClaims(home, person("1", "ann@example.com", "dev", "shared"))
	bob := d.ByClaims(home, person("2", "bob@example.com", "dev", "shared"))
	for name, c := range map[string]struct {
		a, b *Principal
		same bool
	}{
		"one principal":           {d.BySource("robot"), d.BySource("robot"), true},
		"two principals":          {d.BySource("robot"), d.BySource("shared"), false},
		"two of one holder":       {d.BySource("laptop"), d.BySource("desktop"), true},
		"a token and a sign-in":   {d.BySource("laptop"), ann, true},
		"another's token":         {d.BySource("laptop"), bob, false},
		"other groups":            {ann, d.ByClaims(home, person("1", "ann@example.com", "lead")), true},
		"a new address":           {ann, d.ByClaims(home, person("1", "anne@example.com")), true},
		"another issuer":          {ann, d.ByClaims(partner, person("9", "ANN@example.com")), true},
		"another issuer's number": {ann, d.ByClaims(partner, person("1", "cy@example.org")), false},
		"two in one group":        {ann, bob, false},
		"the group's own token":   {bob, d.BySource("shared"), true},
	} {
		require.Equal(t, c.same, c.a.Actor().SamePerson(c.b.Actor()), name)
		require.Equal(t, c.same, c.b.Actor().SamePerson(c.a.Actor()), name)
	}
}

func TestExportGrantsAddUpWithoutAllowingMore(t *testing.T) {
	d := directory(t, `
- {name: a, claims: [{issuer: HOME, groups: a}], exports: [{report: sales, scope: {shop: ["1"]}}], expires: 2999-01-01T00:00:00Z}
- {name: b, claims: [{issuer: HOME, groups: b}], exports: [{report: sales, scope: {shop: ["2"]}}]}
- {name: c, claims: [{issuer: HOME, groups: c}], exports: [{report: sales, scope: {shop: ["3"]}, reveal: true}]}
- {name: d, claims: [{issuer: HOME, groups: d}], exports: [{report: sales}]}`)
	for groups, want := range map[string]map[string][]string{"a b": {"shop": {"1", "2"}}, "a c": {"shop": {"1"}}, "a d": nil} {
		p := d.ByClaims(home, person("1", "ann@example.com", strings.Fields(groups)...))
		got, _ := p.Export("sales")
		require.Equal(t, ExportGrant{Report: "sales", Scope: want}, got, groups)
		require.Equal(t, time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC), p.Expires)
	}
}

func TestBadIssuersAndSelectorsAreAllNamed(t *testing.T) {
	_, err := NewDirectory("", []Principal{{Name: "a", Person: "Ann Lee", Claims: []Selector{
		{Issuer: partner}, {Issuer: home}, {Issuer: home, Claims: map[string]Patterns{"groups": nil}},
	}}}, Issuer{URL: home}, Issuer{URL: home, ClientID: "x"}, Issuer{URL: "http://id.example.net", ClientID: "x"})
	for _, fault := range []string{
		"oidc[0]: it needs a clientId", "oidc[1]: the issuer is listed twice", "oidc[2]: issuer must be an https URL", "person must be",
		"claims[0] names the issuer", "claims[1] needs a claim", "claims[2] gives groups no value",
	} {
		require.ErrorContains(t, err, fault)
	}
}
