package bundle_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/bundle"
	"github.com/sluice/sluice/internal/model"
)

const apolloItems = `[{"key":"","value":"","comment":"# pool","lineNum":1},
 {"id":0,"key":"a","type":1,"value":"30","comment":"连接池","lineNum":2}]`

func TestApollo(t *testing.T) {
	alone := func(name string) bundle.Options { return bundle.Options{FileName: name, App: "b", Env: "pro"} }
	check(t, bundle.Apollo, map[string]example{
		"everything": {
			zip: files{
				"b+db.appnamespace.metadata":                 `{"name":"db","appId":"b","isPublic":true}`,
				"lin/b/app.metadata":                         "{}",
				"lin/b/PRO/b+default+application.properties": apolloItems,
				"lin/b/PRO/b+EU+application.properties":      apolloItems,
				"lin/b/PRO/b+default+db.properties":          apolloItems,
				"lin/c/PRO/c+default+db.properties":          apolloItems,
				"lin/b/PRO/b+default+routes.yml":             `[{"key":"content","value":"x: 1"}]`,
				"lin/b/DEV/b+default+application.properties": "[]",
			},
			want: values{
				"b/pro a": "30", "b/pro.eu a": "30", "db/pro a": "30", "c.db/pro a": "30", "c.db/base sluice.include": "db",
				"b.routes.yml/pro content": "x: 1", "b/dev sluice.empty": "",
			},
			warnings: []string{"lin/b/app.metadata", "sluice.empty in it: b/dev", "as --app: routes.yml"},
		},
		"a linked namespace, in one env": {
			zip: files{
				"b+db.appnamespace.metadata":        `{"name":"db","appId":"b","isPublic":true}`,
				"lin/b/PRO/b+default+db.properties": apolloItems, "lin/c/PRO/c+default+db.properties": apolloItems,
			},
			opts: bundle.Options{Env: "pro"}, want: values{"db/pro a": "30", "c.db/pro a": "30"},
			warnings: []string{"once you set sluice.include: c.db/base = db"},
		},
		"one app, from Windows": {zip: files{`b\PRO\b+default+application.properties`: apolloItems}, want: values{"b/pro a": "30"}},
		"one env of several": {
			zip:  files{"b/PRO/b+default+application.properties": apolloItems, "b/DEV/b+default+application.properties": apolloItems},
			opts: bundle.Options{Env: "dev"}, want: values{"b/dev a": "30"}, warnings: []string{"(b/pro)"},
		},
		"1.9": {
			zip:  files{"lin/b/PRO/b+default+application.properties": `u=http\://h`, "lin/b/PRO/b+default+r.json": `[{"key":"k"}]`},
			want: values{"b/pro u": "http://h", "b.r.json/pro content": `[{"key":"k"}]`},
		},
		"1.6": {
			text: "dir = C:\\new\r\n\r\nempty = \r\n", opts: alone("application.properties"),
			want: values{"b/pro dir": `C:\new`, "b/pro empty": ""},
		},
		"1.6 with a value of two lines": {text: "a = x\nhunter2\n", opts: alone("application.properties"), refusal: "1.6"},
		"another namespace": {
			text: apolloItems, opts: alone("db.properties"), want: values{"b/pro a": "30"}, warnings: []string{"from the app b.db"},
		},
		"no names":  {text: apolloItems, opts: bundle.Options{FileName: "application.properties"}, refusal: "give --app and --env"},
		"cut short": {text: `[{"key":"a","value":"hunter2`, opts: alone("application.properties"), refusal: "not a JSON array"},
	})

	opts := alone("application.properties")
	opts.Format = bundle.Apollo
	change := read(t, apolloItems, opts).changes["b/pro a"]
	assert.Equal(t, model.Some("连接池"), change.Description)
	assert.Equal(t, model.Origin{Sheet: "application.properties", Line: 2}, change.Origin)
}

func TestNacos(t *testing.T) {
	check(t, bundle.Nacos, map[string]example{
		"the earlier layout": {
			zip:  files{".meta.yml": "PAY.b~properties.app=b\r\n", "PAY/b.properties": "a=1", "PAY/b-prod.yaml": "a: 2", "PAY/r.json": "[]"},
			want: values{"b/base a": "1", "b/prod a": "2", "r.json/base content": "[]"}, warnings: []string{"give --env"},
		},
		"one group and no metadata": {
			zip: files{"PAY/b.yaml": "a: 1", "PAY/b-prod.yaml": "b: 2"}, opts: bundle.Options{Env: "prod"},
			want: values{"b/prod a": "1", "b/prod b": "2"},
		},
		"the later layout": {
			zip: files{
				"x/.metadata.yml": "metadata:\n- {dataId: b, group: PAY, type: yaml}\n- {dataId: gone, group: PAY, type: text}",
				"x/PAY/b":         "a: 1", "x/stray.yml": "a: 1", "x/PAY/deep/c.yml": "a: 1",
			},
			want: values{"b/base a": "1", "b/base sluice.nacos-type": "yaml"}, warnings: []string{"again: PAY/gone", "PAY/deep/c.yml, stray.yml"},
		},
		"groups that hold one data id": {
			zip:  files{"A/b.yaml": "a: 1", "DEFAULT_GROUP/b.yaml": "a: 2", "A/r.json": "1", "B/r.json": "2"},
			want: values{"b.a/base a": "1", "b/base a": "2", "r.json.a/base content": "1", "r.json.b/base content": "2"},
		},
		"profiles in a namespace": {
			zip: files{
				"G/application-test.yml": "a: 1", "G/b.yml": "a: 2\n---\nspring.config.activate.on-profile: eu\na: 3", "G/c-dev.yml": "a: 4",
			},
			opts: bundle.Options{Env: "test"}, warnings: []string{"namespace to test", "load too: b-eu.yml"},
			want: values{"application/test a": "1", "b/test a": "2", "b/test.eu a": "3", "c/test.dev a": "4"},
		},
		"only base": {
			zip: files{"G/b.yml": "a: 1", "G/b-prod.yml": "a: 2"}, opts: bundle.Options{Env: "base"},
			want: values{"b/base a": "1"}, warnings: []string{"G/b-prod.yml (b/prod)"},
		},
		"Dubbo's records": {
			zip:  files{"G/b.yml": "a: 1", "dubbo/b.Api:1.0::provider:b": "{}", "mapping/b.Api": "b"},
			want: values{"b/base a": "1"}, warnings: []string{"skipped: dubbo/b.Api:1.0::provider:b, mapping/b.Api"},
		},
	})

	got := read(t, zipOf(t, files{"G/cipher-db.yaml": "a: 1", "G/cipher-key": "k"}), bundle.Options{Format: bundle.Nacos})
	require.Len(t, got.changes, 2)
	for id, change := range got.changes {
		assert.True(t, change.Secret.Value, id)
	}
}

// consulExport takes keys and their values in turn.
func consulExport(pairs ...string) string {
	var items []string
	for i := 0; i < len(pairs); i += 2 {
		items = append(items, fmt.Sprintf(`{"key": %q, "flags": 0, "value": %q}`, pairs[i], base64.StdEncoding.EncodeToString([]byte(pairs[i+1]))))
	}
	return "[\n" + strings.Join(items, ",\n") + "\n]"
}

func TestConsul(t *testing.T) {
	two := consulExport("b/prod/a", "1", "b/dev/c", "2")
	check(t, bundle.Consul, map[string]example{
		"keys, folders and binary values": {
			text: consulExport("b/", "", "b/prod/db/", "x", "b/prod/db/host", "h", "b/prod/bin", "\xff", "lock", "1"),
			want: values{"b/prod db/": "x", "b/prod db/host": "h"}, warnings: []string{"skipped: b/prod/bin", "them: lock", "b/prod/* → b/prod"},
		},
		"Spring Cloud Consul's layout": {
			text: consulExport("config/b/data", "a: {b: 1}", "config/b,prod/data", "# Note\na.b=c: 2", "config/c/a/b", "3"),
			want: values{"b/base a.b": "1", "b/prod a.b": "c: 2", "c/base a.b": "3"},
		},
		"an option selects":  {text: two, opts: bundle.Options{Env: "dev"}, want: values{"b/dev c": "2"}, warnings: []string{"skipped: b/prod/"}},
		"an option replaces": {text: two, opts: bundle.Options{App: "x"}, want: values{"x/prod a": "1", "x/dev c": "2"}},
		"no merging":         {text: two, opts: bundle.Options{Env: "uat"}, refusal: "would go to b/uat"},
		"short keys":         {text: consulExport("a", "1"), opts: bundle.Options{App: "b", Env: "e"}, want: values{"b/e a": "1"}},
		"the HTTP API": {
			text: `[{"Key":"b/e/a","Flags":7,"Value":null}]`, want: values{"b/e a": ""}, warnings: []string{"flags"},
		},
		"not base64":  {text: `[{"key":"b/e/a","value":"hunter2!"}]`, refusal: "not base64"},
		"two exports": {text: two + two, refusal: "not a JSON array"},
	})
	assert.Equal(t, 3, read(t, two, bundle.Options{Format: bundle.Consul}).changes["b/dev c"].Origin.Line)
}

func TestRecognise(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"config.zip":                {zipOf(t, files{"c/billing.yml": ""}), bundle.Spring},
		"a.zip":                     {zipOf(t, files{"b/PRO/b+default+application.properties": ""}), bundle.Apollo},
		"n.zip":                     {zipOf(t, files{".metadata.yml": "", "G/b": ""}), bundle.Nacos},
		"group.zip":                 {zipOf(t, files{"DEFAULT_GROUP/b.yml": ""}), bundle.Nacos},
		"nacos_config_export_1.zip": {zipOf(t, files{"PAY/b.yml": ""}), bundle.Nacos},
		"application.properties":    {"\uFEFF" + apolloItems, bundle.Apollo},
		"kv.json":                   {consulExport("a", "1"), bundle.Consul},
		"book.xlsx":                 {zipOf(t, files{"[Content_Types].xml": "", "x.yml": ""}), ""},
		"book.ods":                  {zipOf(t, files{"mimetype": "", "x.properties": ""}), ""},
		"tables.zip":                {zipOf(t, files{"a.csv": "", "__MACOSX/._a.yml": ""}), ""},
		"list.json":                 {`[{"key":"a","value":"1"}]`, ""},
		"billing.yml":               {"a: 1", ""},
	} {
		format, ok := bundle.Recognise(save(t, c.content), name)
		assert.Equal(t, c.want, format, name)
		assert.Equal(t, c.want != "", ok, name)
	}
}

func TestApollosItemsAfterOtherTextAreNotTakenForProperties(t *testing.T) {
	content := "// exported today\n" + `[{"key":"a","value":"1","lineNum":1}]`
	got := read(t, content, bundle.Options{Format: bundle.Apollo, FileName: "application.properties", App: "b", Env: "pro"})
	require.ErrorContains(t, got.err, "text stands before the JSON array")
}
