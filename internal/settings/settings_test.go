package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func load(t *testing.T, yaml string, environ ...string) (Settings, error) {
	path := filepath.Join(t.TempDir(), "sluice.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	return Load(path, environ)
}

func TestVariablesOverrideTheFileWhichOverridesTheDefaults(t *testing.T) {
	s, err := load(t, "listen: ':1'\ndataDir: from-file\nimport: {batchRows: 9}\n", "SLUICE_LISTEN=:2", "SLUICE_KAFKA_BROKERS=a:1,b:2", "SLUICE_DATA_DIR=")
	require.NoError(t, err)
	want := Defaults()
	want.Listen, want.DataDir, want.Import.BatchRows, want.Kafka.Brokers = ":2", "from-file", 9, []string{"a:1", "b:2"}
	require.Equal(t, want, s)
}

func TestAWrongFileIsRefusedWithoutQuotingValues(t *testing.T) {
	for yaml, want := range map[string]string{
		"kafka:\n  passwrd: hunter2\n":     `line 2: unknown key "passwrd"`,
		"principals: [{tokens: hunter2}]":  "line 1",
		"listen: a\n---\ntoken: hunter2\n": "more than one",
	} {
		_, err := load(t, yaml)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	var docs strings.Builder
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		docs.Write(text)
	}
	var walk func(reflect.Type)
	walk = func(group reflect.Type) {
		for field := range group.Fields() {
			if name := field.Tag.Get("env"); name != "" && name != "-" {
				require.True(t, strings.Contains(docs.String(), "SLUICE_"+name), "no page mentions SLUICE_%s", name)
			} else if field.Type.Kind() == reflect.Struct {
				walk(field.Type)
			}
		}
	}
	walk(reflect.TypeFor[Settings]())
}
