package api

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/rendertest"
)

func (r *rig) importFile(c *client.Client, name, content string, o options) *events.Import {
	return r.settle(c.Import(r.ctx, client.Upload{Name: name, Content: strings.NewReader(content), Options: o}))
}

// awkwardTable has every awkward value, under keys that the format can hold.
func awkwardTable(format render.Format) string {
	items, _ := rendertest.Awkward()
	for _, value := range []string{"", "=1+1", " both ends ", "\r", "cr\r", "\r\n'\r\n", "#---", "key,value"} {
		items = append(items, events.ResolvedItem{Key: "list[]", Value: value})
	}
	quote := func(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }
	table := "key,value,description\ndb.password,hunter2,\n"
	seen := map[string]bool{}
	for i, item := range items {
		key := strings.TrimSpace(item.Key)
		isStorable := key != "" && len(key) < 100 && !strings.ContainsFunc(key, func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Cf) })
		if format == render.Env || !isStorable || seen[key] {
			key = fmt.Sprintf("pool.hosts[%d].max-size", i)
		}
		seen[key] = true
		table += quote(key) + "," + quote(item.Value) + ",described\n"
	}
	return table
}

func TestRenderingAndImportingAgainChangesNothing(t *testing.T) {
	r := start(t)
	for _, format := range render.Formats {
		o := options{App: "billing", Env: string(format)}
		first := r.Import(awkwardTable(format), o)
		require.Equal(t, events.Success, first.Status, "%v", first.Errors)
		stars := r.importFile(r.Admin, "stars.yml", "stars: '******'", o)
		require.Equal(t, 1, stars.Counts.Added, "%v", stars.Errors)

		resolved := must(r.Admin.Resolved(t.Context(), o.App, o.Env))(t)
		var rendered bytes.Buffer
		require.NoError(t, render.Write(&rendered, format, resolved.Items))
		o.Prune = true
		again := r.importFile(r.Admin, "rendered."+string(format), rendered.String(), o)

		total := len(resolved.Items)
		assert.Equal(t, events.Counts{Total: total, Unchanged: total}, again.Counts, "%s: %v", format, again.Errors)
		assert.Empty(t, again.Warnings, format)
		assert.Equal(t, resolved, must(r.Admin.Resolved(t.Context(), o.App, o.Env))(t), format)
	}
}

func TestAVariableMeansAKeyOfALowerLayer(t *testing.T) {
	r := start(t)
	r.set("billing", "base", "pool.size", "1")
	r.importFile(r.Admin, ".env", "POOL_SIZE=2\nOTHER=3\n", options{App: "billing", Env: "prod"})
	assert.Equal(t, map[string]string{"pool.size": "2", "OTHER": "3"}, r.values("billing", "prod"))
}

func TestFormatAndProfilesCountForTheIdempotencyKey(t *testing.T) {
	r := start(t)
	send := func(format, profiles string) (*events.Import, error) {
		o := options{App: "billing", Env: "prod", Format: format, Profiles: profiles}
		return r.Admin.Import(t.Context(), client.Upload{Content: strings.NewReader("a=1"), Options: o, IdempotencyKey: "once"})
	}
	first := must(send("env", ""))(t)
	assert.Equal(t, first.ID, must(send("env", ""))(t).ID)
	_, err := send("properties", "")
	assert.Equal(t, events.CodeKeyReused, client.Code(err))
	_, err = send("env", "prod")
	assert.Equal(t, events.CodeKeyReused, client.Code(err))
}

func TestARetryKeepsTheFormat(t *testing.T) {
	r := start(t)
	first := r.importFile(r.Admin, "upload", "a: [", options{App: "billing", Env: "prod", Format: "yaml", Profiles: "prod"})
	retried := r.settle(r.Admin.Retry(t.Context(), first.ID, client.FollowUp{}))
	assert.Equal(t, first.Options, retried.Options)
	require.Len(t, retried.Errors, 1)
	assert.Equal(t, "bad_syntax", retried.Errors[0].Code)
}

func TestAnEventImportsAConfigFile(t *testing.T) {
	r := start(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	require.NoError(t, r.Blobs.WriteAll(r.ctx, "inbox/nightly", []byte("pool:\n  size: 007\n"), nil))
	r.request(erp, "1", `{"file":"nightly","format":"yaml","app":"billing","env":"prod"}`)
	assert.Equal(t, "yaml", completions.await(1)[0].data.Options.Format)
	assert.Equal(t, map[string]string{"pool.size": "007"}, r.values("billing", "prod"))
}

func TestAPreviewDoesNotTellARightGuessAtASecret(t *testing.T) {
	r := start(t)
	r.publishFile("shop.yml", "db.password: right")
	o := options{App: "shop", Env: "prod", DryRun: true}
	right := r.importFile(r.As("writer"), "shop.yml", "db.password: right", o)
	wrong := r.importFile(r.As("writer"), "shop.yml", "db.password: wrong", o)
	assert.Equal(t, events.Counts{Total: 1, NotCompared: 1}, right.Counts)
	assert.Equal(t, wrong.Counts, right.Counts)
	assert.Equal(t, wrong.Warnings, right.Warnings)
	assert.Contains(t, strings.Join(right.Warnings, "\n"), "needs the reveal grant")
	assert.Equal(t, 1, r.importFile(r.As("writer"), "shop.yml", "db.password: '******'", o).Counts.Unchanged)
	assert.Equal(t, 1, r.importFile(r.Admin, "shop.yml", "db.password: right", o).Counts.Unchanged)
}
