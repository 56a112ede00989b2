//go:build samples

package input

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

var samples = flag.String("samples", "", "a folder of sample files, which are not part of the project")

func sample(t *testing.T, name string) string {
	t.Helper()
	require.NotEmpty(t, *samples, "give -samples")
	return filepath.Join(*samples, name)
}

func TestSampleOrdinaryFiles(t *testing.T) {
	data, err := os.ReadFile(sample(t, "ordinary/expected.json"))
	require.NoError(t, err)
	var cases map[string]map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases)
	items := func(r result) string {
		all := map[string]map[string]string{}
		for _, row := range r.rows {
			// Trimming and lower-casing are the caller's job.
			namespace := strings.ToLower(row.Cells[model.FieldApp] + "/" + row.Cells[model.FieldEnv])
			if all[namespace] == nil {
				all[namespace] = map[string]string{}
			}
			all[namespace][strings.TrimSpace(row.Cells[model.FieldKey])] = row.Cells[model.FieldValue]
		}
		return asJSON(t, all)
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			path := sample(t, "ordinary/"+name)
			got := readPath(t, path, sheet.Options{})
			switch {
			case want["withEncodingGbk"] != nil:
				assert.ErrorContains(t, got.err, "--encoding")
				assert.JSONEq(t, string(want["withEncodingGbk"]), items(readPath(t, path, sheet.Options{Encoding: "gbk"})))
			case want["refused"] != nil:
				assert.Equal(t, []string{"damaged_workbook"}, got.refusal(t))
			case want["failedRows"] != nil:
				require.NoError(t, got.err)
				var failed []int
				for _, row := range got.rows {
					if row.Faults != nil {
						failed = append(failed, row.Number)
					}
				}
				assert.JSONEq(t, string(want["failedRows"]), asJSON(t, failed))
			default:
				got.clean(t)
				assert.JSONEq(t, asJSON(t, want), items(got))
			}
		})
	}
}

func TestSampleWorkbookAndCSVAgree(t *testing.T) {
	csv := readPath(t, sample(t, "spring-boot.csv"), sheet.Options{}).clean(t)
	require.Len(t, csv, 471)
	assert.Equal(t, csv, readPath(t, sample(t, "spring-boot.xlsx"), sheet.Options{}).clean(t))
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data)
}
