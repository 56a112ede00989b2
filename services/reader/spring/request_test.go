package spring

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func parse(t *testing.T, path, accept string) Request {
	t.Helper()
	r, err := Parse(strings.Split(path, "/"), accept)
	require.NoError(t, err)
	return r
}

func TestPaths(t *testing.T) {
	for path, want := range map[string]Request{
		"billing/prod":                 {Apps: []string{"billing"}, Profiles: []string{"prod"}, Form: Environment},
		"a, B/prod-eu,x/master":        {Apps: []string{"a", "B"}, Profiles: []string{"prod-eu", "x"}, Label: "master", Form: Environment},
		"order-service-prod,eu.yml":    {Apps: []string{"order-service"}, Profiles: []string{"prod", "eu"}, Form: YAML},
		"billing-pro.c1.json":          {Apps: []string{"billing"}, Profiles: []string{"pro.c1"}, Form: JSON},
		"main/billing-prod.properties": {Apps: []string{"billing"}, Profiles: []string{"prod"}, Label: "main", Form: Properties},
	} {
		require.Equal(t, want, parse(t, path, "*/*"), path)
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	for _, path := range []string{
		"billing", "billing.yml", "billing-prod.xml", "-prod.yml", "billing-.yml", "billing/a,,b",
		"billing/" + strings.Repeat("p,", 31) + "p", strings.Repeat("a", 2000) + "/prod",
	} {
		_, err := Parse(strings.Split(path, "/"), "")
		require.ErrorAs(t, err, new(*model.Refusal), path)
	}
	for _, path := range []string{"billing/prod/v1.2", "release/billing-prod.yml", "billing/prod/logback-spring.json"} {
		_, err := Parse(strings.Split(path, "/"), "")
		require.ErrorIs(t, err, ErrUnknownLabel, path)
	}
}

func TestWhatARequestAsksFor(t *testing.T) {
	for path, want := range map[string]string{
		"Billing/PROD,eu":        "[application/base billing/base application/prod billing/prod application/eu billing/eu] [Billing]",
		"billing/prod":           "[application/base billing/base application/prod billing/prod] []",
		"Application/prod":       "[application/base application/prod] []",
		"a,application,b,a/prod": "[application/base a/base b/base application/prod a/prod b/prod] [a b a]",
	} {
		request := parse(t, path, "")
		require.Equal(t, want, fmt.Sprint(request.Stack().Candidates(nil), request.Spellings()))
	}
}
