package report

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

var (
	admin   = &auth.Principal{Name: "admin", Admin: true}
	eastern = scoped("region", "east")
)

func scoped(field string, values ...string) *auth.Principal {
	return &auth.Principal{Name: "ann", Exports: []auth.ExportGrant{{Report: "*", Scope: map[string][]string{field: values}}}}
}

func check(t *testing.T, caller *auth.Principal, body string) (*Plan, error) {
	registry, err := load(t, definition)
	require.NoError(t, err)
	return registry.Check([]byte(body), caller, func(url string) error {
		if url != "https://allowed.example" {
			return errors.New("is not allowed")
		}
		return nil
	})
}

func sales(more string) string { return `{"reportCode": "SALES", "format": "csv", ` + more + `}` }

func TestEveryFaultIsListedAtOnce(t *testing.T) {
	for _, c := range []struct {
		caller *auth.Principal
		body   string
		code   int
		fields string
	}{
		{admin, ``, 40001, "body"},
		{admin, `[]`, 40001, "body"},
		{admin, `null`, 40001, "body"},
		{admin, `{} {}`, 40001, "body"},
		{admin, "{\"reportCode\": \"\xc4\xe3\"}", 40001, "body"},
		{admin, `{}`, 40001, "format reportCode"},
		{admin, `{"reportCode": "NONE", "format": "doc", "maxRows": 1000001, "maxrows": 1}`, 40001, "maxrows format maxRows reportCode"},
		{admin, sales(`"fields": ["at", "id", "profit", "at", 3], "pageSize": 50001, "maxRows": "7", "async": "yes", "language": "fr",
			"sort": {"field": "region", "order": "up"}, "callbackUrl": "https://other.example",
			"filters": {"days": {"start": "2025-02-01", "end": "2025-01-31"}, "region": ["east", "west"], "shop": ["1 OR 1=1"], "x": 1}`), 40001,
			"language pageSize maxRows async callbackUrl fields[1] fields[2] fields[3] fields[4] filters.x filters.days.start filters.region filters.shop sort.order sort.field"},
		{admin, sales(`"fields": "at", "filters": [], "sort": "at", "pageSize": 0, "maxRows": 1.5`), 40001, "pageSize maxRows fields filters sort"},
		{admin, sales(`"filters": {"days": {"start": "2025-02-30", "until": "2025-03-01"}, "region": []}`), 40001, "filters.days.until filters.days.start filters.region"},
		{admin, sales(`"filters": {"days": {}, "shop": [{}]}`), 40001, "filters.days filters.shop"},
		{admin, sales(`"reveal": true, "filters": {"phone": ["1", "2"]}`), 40001, "filters.phone"},
		{admin, sales(`"filters": {"shop": [` + strings.Repeat("1,", 1000) + `1]}`), 40001, "filters.shop"},
		{admin, sales(`"async": false, "callbackUrl": "https://allowed.example"`), 40001, "callbackUrl"},
		{admin, sales(`"filters": {"phone": "1"}, "sort": {"field": "phone"}`), 40001, "filters.phone sort.field"},
		{admin, sales(`"language": "` + strings.Repeat("x", MaxRequestBytes) + `"`), 41301, ""},
		{eastern, sales(`"filters": {"phone": "1"}, "sort": {"field": "phone"}`), 40301, "filters.phone sort.field"},
		{eastern, sales(`"reveal": true`), 40301, "reveal"},
		{eastern, sales(`"fields": ["profit"], "filters": {"region": ["east", "south"]}`), 40301, "fields[0] filters.region"},
		{&auth.Principal{Name: "nobody"}, sales(`"fields": ["profit"]`), 40301, "reportCode"},
		{scoped("country", "cn"), sales(`"fields": []`), 40301, "reportCode"},
		{scoped("owner", "me"), sales(`"fields": []`), 40301, "reportCode"},
		{scoped("shop", "one"), sales(`"fields": []`), 40301, "reportCode"},
	} {
		_, err := check(t, c.caller, c.body)
		refusal, ok := errors.AsType[*model.Refusal](err)
		require.True(t, ok, "%.300s", c.body)
		var fields []string
		for _, d := range refusal.Faults {
			fields = append(fields, d.Field)
		}
		assert.Equal(t, []any{c.code, c.fields}, []any{refusal.Code, strings.Join(fields, " ")}, "%.300s\n%v", c.body, err)
	}
}

func TestValuesAreBoundAndTheScopeIsAlwaysThere(t *testing.T) {
	plan, err := check(t, eastern, sales(`"fields": ["owner"], "sort": {"field": "at"},
		"filters": {"shop": [9007199254740993, "2"], "days": {"start": "2025-01-01", "end": "2025-01-31"}}`))
	require.NoError(t, err)
	assert.Equal(t, Statement{
		"SELECT r.`shop_id` FROM (\nSELECT * FROM sales\n) r WHERE r.`region` IN (?) AND r.`at` >= ? AND r.`at` < ? AND r.`shop_id` IN (?,?) ORDER BY r.`at`, r.`id` DESC LIMIT ?",
		[]any{"east", "2024-12-31 16:00:00", "2025-01-31 16:00:00", int64(9007199254740993), int64(2), 11},
	}, plan.Select(false, nil, 11))
}

func TestDescribeShowsOnlyWhatTheCallerMayUse(t *testing.T) {
	registry, err := load(t, definition)
	require.NoError(t, err)
	assert.Empty(t, registry.Describe(scoped("country", "cn")))
	all, limited := registry.Describe(admin)[0], registry.Describe(eastern)[0]
	assert.Equal(t, []any{true, true, 4, 3}, []any{all.CanReveal, all.Fields[2].Sortable, len(all.Filters), len(all.Filters[1].Values)})
	assert.Equal(t, []any{false, false, 3}, []any{limited.CanReveal, limited.Fields[2].Sortable, len(limited.Filters)})
	assert.Equal(t, []events.FilterValue{{Value: "east"}}, limited.Filters[1].Values)
}
