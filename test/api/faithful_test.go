package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// keysInOrder returns the keys of shop as a read gives them, having checked that a cache has them so too.
func (r *rig) keysInOrder(env string) (keys []string) {
	r.t.Helper()
	for _, item := range must(r.Admin.Resolved(r.ctx, "shop", env))(r.t).Items {
		keys = append(keys, item.Key)
	}
	cache := client.NewCache(r.Admin, client.CacheConfig{App: "shop", Env: env, Layers: true})
	require.NoError(r.t, cache.Refresh(r.ctx))
	for i, item := range cache.Snapshot().Items() {
		require.Equal(r.t, keys[i], item.Key)
	}
	return keys
}

func (r *rig) nested(format render.Format) string {
	var text strings.Builder
	require.NoError(r.t, render.WriteNested(&text, format, must(r.Admin.Resolved(r.ctx, "shop", "prod"))(r.t).Items))
	return text.String()
}

func TestOrderIsKeptAndAReorderingIsAChange(t *testing.T) {
	r := start(t)
	r.importFile(r.Admin, "a.yml", "y: 0\nb: 0\nx: 0", options{App: "shop", Env: "base"})
	r.set("shop", "prod", "edited", "1")
	r.publishFile("a.yml", "c: 1\npassword: 1\nb: 1")
	first := []string{"c", "password", "b", "y", "x", "edited"}
	assert.Equal(t, first, r.keysInOrder("prod"))

	reordered := r.publishFile("a.yml", "password: '******'\nc: 1\nb: 1")
	assert.Equal(t, events.Counts{Total: 3, Updated: 1, Unchanged: 2}, reordered.Counts)
	assert.Equal(t, []string{"password", "c", "b"}, r.keysInOrder("prod")[:3])
	r.settle(r.Admin.Rollback(r.ctx, reordered.ID, client.FollowUp{}))
	assert.Equal(t, first, r.keysInOrder("prod"))

	r.set("shop", "prod", "c", "2")
	r.Import(header+"shop,prod,b,2\n", options{})
	assert.Equal(t, first, r.keysInOrder("prod"), "an edit and a table's row keep a key's place")

	preview := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "shop", From: "prod", To: "test"}))
	r.settle(r.Admin.Apply(r.ctx, preview.ID))
	assert.Equal(t, []string{"c", "b", "y", "x", "edited"}, r.keysInOrder("test"))
}

func TestOneMovedOrInsertedLineIsOneChange(t *testing.T) {
	r := start(t)
	random := rand.New(rand.NewPCG(1, 1))
	keys := []string{"a", "b", "c"}
	r.publishFile("a.properties", "a\nb\nc")
	for i := range 40 {
		key := fmt.Sprint("k", i)
		if at := random.IntN(2 * len(keys)); at < len(keys) {
			key, keys = keys[at], slices.Delete(slices.Clone(keys), at, at+1)
		}
		keys = slices.Insert(keys, random.IntN(len(keys)+1), key)
		require.LessOrEqual(t, r.publishFile("a.properties", strings.Join(keys, "\n")).Counts.Changed(), 1)
		require.Equal(t, keys, r.keysInOrder("prod"))
	}
}

// randomTree returns data with every kind of value, under names that hold what keys are cut at.
func randomTree(random *rand.Rand, depth int) map[string]any {
	leaves := []any{
		8080, -1.5, true, false, nil, "", "8080", "on", "null", "1.10", " a: b ", "two\nlines", "é # 中", "${x}", []any{}, map[string]any{},
	}
	var value func(depth int) any
	value = func(depth int) any {
		switch kind := random.IntN(4); {
		case depth > 0 && kind == 0:
			return randomTree(random, depth-1)
		case depth > 0 && kind == 1:
			return []any{value(depth - 1), value(depth - 1)}
		}
		return leaves[random.IntN(len(leaves))]
	}
	names := []string{"a", "b", "c.d", "/e/**", "[f.g]", "7", "on", "路径", "h[x]"}
	tree := map[string]any{}
	for range 1 + random.IntN(4) {
		tree[names[random.IntN(len(names))]] = value(depth)
	}
	return tree
}

func TestNestedOutputParsesToTheSameDataAsItsSource(t *testing.T) {
	r := start(t)
	random := rand.New(rand.NewPCG(2, 2))
	for range 20 {
		for ending, marshal := range map[string]func(any) ([]byte, error){"yml": yaml.Marshal, "json": json.Marshal} {
			tree := map[string]any{"root": randomTree(random, 3)}
			source := string(must(marshal(tree))(t))
			imp := r.importFile(r.Admin, "a."+ending, source, options{App: "shop", Env: "prod", Prune: true})
			require.Equal(t, events.Success, imp.Status, "%v", imp.Errors)
			require.YAMLEq(t, string(must(yaml.Marshal(tree))(t)), r.nested(render.YAML), source)
			require.JSONEq(t, string(must(json.Marshal(tree))(t)), r.nested(render.JSON), source)
			require.Zero(t, r.publishFile("again.yml", r.nested(render.YAML)).Counts.Changed(), source)
		}
	}
}

func TestAnEditKeepsATypeOnlyWhileItFits(t *testing.T) {
	r := start(t)
	r.publishFile("a.yml", "port: 80\nsize: 1\nopen: on\nshut: no\nword: abc\nnone: []")
	for key, value := range map[string]string{"port": "81", "size": "007", "open": "false", "shut": "1", "word": "1", "none": "x"} {
		r.set("shop", "prod", key, value)
	}
	assert.JSONEq(t, `{"port": 81, "size": "007", "open": false, "shut": "1", "word": "1", "none": "x"}`, r.nested(render.JSON))
	assert.Equal(t, events.Counts{Total: 2, Updated: 1, Unchanged: 1}, r.publishFile("a.yml", "word: 1\nnone: x").Counts,
		"quotes count only where they change what is read")
}

func TestAnExportImportedAgainChangesNothing(t *testing.T) {
	r := start(t)
	r.publishFile("a.yml", "z: on\npassword: 007\n'a.b': {c: 1.10}\nl: []\nm: {}\nn:\ns: '1'")
	r.publishFile("a.env", "TF_VAR_x=1")
	r.publishFile("nginx.conf", "\uFEFF=a {\r\n\tb _x000D_; \r\n}\r\n\n")
	before := r.nested(render.YAML)
	for _, format := range []string{"xlsx", "csv"} {
		var exported bytes.Buffer
		must(r.Admin.Export(r.ctx, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: format}, &exported))(t)
		again := r.importFile(r.Admin, "items."+format, exported.String(), options{Prune: true})
		assert.Equal(t, events.Counts{Total: 9, Unchanged: 9}, again.Counts, "%s: %v", format, again.Errors)
	}
	assert.Equal(t, before, r.nested(render.YAML))
}

func TestAWholeFileIsAnItem(t *testing.T) {
	r := start(t)
	const base, own = "<a>\r\n  base\r\n</a>", "\uFEFF<a password='hunter2'/>\n\n"
	read := func(token string) (int, string) { return r.raw(token, "GET /resolved/shop/prod/files/logback.xml", "") }
	r.importFile(r.Admin, "logback.xml", base, options{App: "shop", Env: "base"})
	r.set("shop", "prod", "a", "1")
	_, text := read("writer")
	assert.Equal(t, base, text)

	// The writer follows shop now, and would be cut off by a secret.
	override := r.importFile(r.Admin, "logback.xml", own, options{App: "shop", Env: "prod", Force: true})
	assert.NotContains(t, strings.Join(override.Warnings, "\n"), "lacks")
	_, text = read(nodetest.AdminToken)
	assert.Equal(t, own, text)
	status, _ := read("writer")
	assert.Equal(t, http.StatusForbidden, status, "a file that holds a password is a secret")
	assert.Equal(t, []string{"a"}, r.keysInOrder("prod"))

	r.importFile(r.Admin, "a.yml", "a: 2", options{App: "shop", Env: "base", Prune: true})
	assert.Equal(t, []string{"1 bad_document"}, codes(r.importFile(r.Admin, "logback.xml", "<a>\n</b>", shopProd)))
	r.settle(r.Admin.Rollback(r.ctx, override.ID, client.FollowUp{}))
	_, text = read(nodetest.AdminToken)
	assert.Equal(t, base, text, "a file of keys prunes no whole file")

	status, _ = r.raw("writer", "GET /resolved/shop/prod/files/a", "")
	assert.Equal(t, http.StatusNotFound, status)
}
