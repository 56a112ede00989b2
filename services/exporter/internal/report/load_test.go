package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const definition = `sources:
  db: {mysqlDsnEnv: DSN}
reports:
  - code: SALES
    source: db
    timeZone: Asia/Shanghai
    query: SELECT * FROM sales;
    orderBy: ["id:desc"]
    fields:
      - {name: id, type: integer, hidden: true}
      - {name: at, type: datetime, sortable: true}
      - {name: region}
      - {name: phone, mask: phone, sortable: true}
      - {name: shop, column: shop_id, type: integer, optional: true}
      - {name: owner, lookup: shops}
    filters:
      - {name: days, field: at, type: dateRange}
      - {name: region, type: enum, values: [east, south, north]}
      - {name: phone, type: equals}
      - {name: shop, type: list}
    lookups:
      - {name: shops, by: shop, key: id, query: SELECT * FROM shops}
`

func load(t *testing.T, text string) (*Registry, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "r.yaml"), []byte(text), 0o600))
	return Load(nil, []string{dir}, func(name string) string { return map[string]string{"DSN": "u:p@tcp(127.0.0.1:1)/d"}[name] })
}

func TestAReportCannotTakeABuiltInCode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.yaml")
	require.NoError(t, os.WriteFile(path, []byte(definition), 0o600))
	builtIn := &Report{Code: "SALES", Source: Home}
	_, err := Load([]*Report{builtIn}, []string{path}, func(string) string { return "u:p@tcp(127.0.0.1:1)/d" })
	require.ErrorContains(t, err, "the code SALES is taken (built in); choose another")
}

func TestABadDefinitionGivesItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{"mysqlDsnEnv: DSN", "mysqlDsnEnv: OTHER", "r.yaml:2: the variable OTHER is not set"},
		{"mysqlDsnEnv: DSN", "mysqlDsn: 'u:hunter2@tcp(x'", "r.yaml:2: the DSN of the source db must look like"},
		{"mysqlDsnEnv: DSN", "mysqlDsnEnv: 'u:hunter2@tcp(x)/d'", "r.yaml:2: the source db needs mysqlDsnEnv"},
		{"{mysqlDsnEnv: DSN}", "u:hunter2@tcp(x)/d", "r.yaml:2: cannot unmarshal"},
		{"mysqlDsnEnv: DSN", "sqlite: absent.db", "r.yaml:2: the source db has no database"},
		{"  db:", "  sluice:", `r.yaml:2: the source name "sluice" is taken`},
		{"code: SALES", "code: 销售", "r.yaml:4: a report's code must be"},
		{"source: db", "source: sluice", "r.yaml:5: source must name an entry under sources (choose from db)"},
		{"Asia/Shanghai", "Beijing", "r.yaml:6: timeZone must be"},
		{"SELECT * FROM sales;", ";", "r.yaml:7: query must be"},
		{`"id:desc"`, "owner", `r.yaml:8: "owner" must be FIELD`},
		{"type: datetime", "type: time", "r.yaml:11: type must be"},
		{"type: datetime", "type: datetime, stored: local", "r.yaml:11: stored must be"},
		{"{name: region}", "{name: region, masked: true}", `r.yaml:12: unknown key "masked"`},
		{"{name: region}", "{name: at}", `r.yaml:12: the name "at" is used twice`},
		{"{name: region}", "", "r.yaml:12: the entry is empty"},
		{"{name: region}", "{name: region, scale: 2}", "r.yaml:12: scale is for a decimal field"},
		{"mask: phone", "mask: mobile", "r.yaml:13: mask must be"},
		{"optional: true", "labels: {one: x}", `r.yaml:14: the label's key "one"`},
		{"lookup: shops", "lookup: shop", "r.yaml:15: lookup must name"},
		{"lookup: shops", "lookup: shops, sortable: true", "r.yaml:15: a field that a lookup fills cannot be sorted"},
		{"field: at", "field: region", "r.yaml:17: a dateRange filter needs"},
		{", values: [east, south, north]", "", "r.yaml:18: an enum filter needs values"},
		{"{name: shop, type: list}", "{name: owner, type: list}", "r.yaml:20: the filter needs a text"},
		{"by: shop", "by: store", "r.yaml:22: by must name"},
		{"shops}\n    filters", "shops}\n  - code: SALES\n    filters", "r.yaml:16: the code SALES is taken"},
		{"reports:", "---\nreports:", "more than one YAML document"},
		{"    source: db", "\tsource: db", "r.yaml:"},
	} {
		require.Contains(t, definition, c[0])
		_, err := load(t, strings.Replace(definition, c[0], c[1], 1))
		if assert.ErrorContains(t, err, c[2]) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestLoadListsEveryFault(t *testing.T) {
	_, err := load(t, strings.NewReplacer("Asia/Shanghai", "Beijing", "mask: phone", "mask: mobile").Replace(definition))
	require.Error(t, err)
	assert.Len(t, strings.Split(err.Error(), "\n"), 2)
}
