package bundle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/bundle"
	"github.com/sluice/sluice/internal/model"
)

func on(profiles string) string { return "---\nspring.config.activate.on-profile: " + profiles + "\n" }

func TestSpringNames(t *testing.T) {
	check(t, bundle.Spring, map[string]example{
		"the usual layout": {
			zip:      files{"application.yml": "a: 1", "application-us-east.yml": "a: 2", "billing.yml": "a: 3", "billing-prod.properties": "a=4", "README.md": "x"},
			want:     values{"application/base a": "1", "application/us-east a": "2", "billing/base a": "3", "billing/prod a": "4"},
			warnings: []string{"billing-prod.properties → billing/prod", "are skipped: README.md"},
		},
		"a hyphen alone makes no env": {
			zip: files{"order-service.yml": "a: 1"}, want: values{"order-service/base a": "1"},
		},
		"a listed profile": {
			zip: files{"order-service-uat.yml": "a: 1"}, opts: bundle.Options{Profiles: []string{"UAT"}}, want: values{"order-service/uat a": "1"},
		},
		"a profile that another app uses": {
			zip:  files{"a-dev.yml": "a: 1", "billing.yml": "a: 2", "billing-dev.yml": "a: 3"},
			want: values{"a/dev a": "1", "billing/base a": "2", "billing/dev a": "3"},
		},
		"an app whose name starts with another's": {
			zip:  files{"order.yml": "a: 1\n" + on("prod") + "a: 2", "order-service.yml": "a: 3", "order-service-prod.yml": "a: 4"},
			want: values{"order/base a": "1", "order/prod a": "2", "order-service/base a": "3", "order-service/prod a": "4"},
		},
		"a folder for each app": {
			zip:  files{"application.yml": "a: 1", "billing/application-prod.yml": "a: 2", "orders/orders.yml": "a: 3"},
			want: values{"application/base a": "1", "billing/prod a": "2", "orders/base a": "3"},
		},
		"a folder for each env": {
			zip: files{"dev/billing.yml": "a: 1", "prod/billing.yml": "a: 2"}, opts: bundle.Options{Profiles: []string{"dev", "prod"}},
			want: values{"billing/dev a": "1", "billing/prod a": "2"},
		},
		"folders with no order": {
			zip: files{"dev/billing.yml": "a: 1", "prod/billing.yml": "a: 2"}, refusal: "--profiles",
		},
		"an app's own file": {
			text: "a: 1\n" + on("prod") + "a: 2", opts: bundle.Options{FileName: "application.yml", App: "Billing"},
			want: values{"billing/base a": "1", "billing/prod a": "2"},
		},
		"one app in one env": {
			zip:      files{"application.yml": "a: 1\nb: 1", "billing.yml": on("prod") + "a: 2\n" + on("dev") + "a: 3", "orders.yml": "c: 4"},
			opts:     bundle.Options{App: "billing", Env: "prod"},
			want:     values{"billing/prod a": "2", "billing/prod b": "1"},
			warnings: []string{"billing.yml (billing/dev), orders.yml (orders/prod)"},
		},
		"nothing to import": {zip: files{"billing.yml": "# empty"}, refusal: "billing.yml"},
		"a broken file":     {zip: files{"a.yml": "a: 1", "b.yml": "a: 1\nb: hunter2: x\n"}, refusal: "b.yml"},
	})
}

func TestSpringOrder(t *testing.T) {
	check(t, bundle.Spring, map[string]example{
		"properties over yml over yaml": {
			zip:      files{"b.properties": "a=1", "b.yml": "a: 2\nb: 2", "b.yaml": "a: 3\nb: 3\nc: 3"},
			want:     values{"b/base a": "1", "b/base b": "2", "b/base c": "3"},
			warnings: []string{"a (b.yml:1 < b.properties:1)"},
		},
		"a list is replaced whole": {
			zip:  files{"b.properties": "h[0]=x\nm[k]=1", "b.yml": "h: [p, q]\nm[j]: 2"},
			want: values{"b/base h[0]": "x", "b/base m[k]": "1", "b/base m[j]": "2"},
		},
		"lists of profiles, and the older key": {
			zip:  files{"b.yml": on("[p, q]") + "a: 1\n" + on("r | s,t") + "a: 2\n---\nspring.profiles: u\na: 3"},
			want: values{"b/p a": "1", "b/q a": "1", "b/r a": "2", "b/s a": "2", "b/t a": "2", "b/u a": "3"},
		},
		"a profile's document over a later one for all profiles": {
			zip: files{"b.yml": on("p") + "a: 1\n---\na: 2"}, want: values{"b/base a": "2", "b/p a": "1"},
		},
		"a document for the profile default": {
			zip: files{"b.yml": on("default") + "a: 1"}, want: values{"b/default a": "1"}, warnings: []string{"of another name: a"},
		},
		"a shared profile file over an app's document": {
			zip: files{"application-p.yml": "a: 1", "b.yml": on("p") + "a: 2"}, want: values{"application/p a": "1"},
		},
		"an app's default in a subfolder over a shared file": {
			zip:      files{"application-default.yml": "a: 1", "config/b.yml": "a: 2"},
			want:     values{"application/default a": "1", "b/base a": "2"},
			warnings: []string{"a (config/b.yml:1 > application-default.yml:1)"},
		},
		"two profiles' documents": {
			zip: files{"b.yml": on("p") + "a: 1\n" + on("q") + "a: 2"}, want: values{"b/p a": "1", "b/q a": "2"},
			warnings: []string{"should win last: a"},
		},
		"two spellings": {
			zip:  files{"b.yml": "pool-size: 1", "b.properties": "poolSize=2"},
			want: values{"b/base pool-size": "1", "b/base poolSize": "2"}, warnings: []string{"keep one spelling: poolSize"},
		},
		"an encrypted value": {
			zip: files{"b.properties": "a={cipher}00"}, want: values{"b/base a": "{cipher}00"}, warnings: []string{"as a secret: a"},
		},
		"an included profile": {
			zip: files{"b.yml": "spring.profiles.include: db"}, want: values{"b/base spring.profiles.include": "db"},
			warnings: []string{"spring.profiles.include (b.yml:1)"},
		},
	})
}

func TestWhatLayersCannotExpressFailsItsKeys(t *testing.T) {
	for name, content := range map[string]string{
		"b.yml":             on(`"!prod"`) + "a: 1",
		"b.yaml":            on("p & q") + "a: 1",
		"c.yml":             on("base") + "a: 1",
		"application-p.yml": on("q") + "a: 1",
		"d.yml":             "---\nspring.config.activate.on-cloud-platform: kubernetes\na: 1",
	} {
		got := read(t, content, bundle.Options{Format: bundle.Spring, FileName: name})
		require.NoError(t, got.err)
		assert.Empty(t, got.values, name)
		require.Len(t, got.changes, 1, name)
		for _, change := range got.changes {
			assert.Equal(t, "a", change.Key)
			assert.Equal(t, model.Origin{Sheet: name, Line: 3}, change.Origin)
		}
	}
}
