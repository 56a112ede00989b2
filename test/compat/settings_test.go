package compat

import (
	"cmp"
	"reflect"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/cluster"
)

func TestSettingsAreKept(t *testing.T) {
	lines := yamlKeys("", reflect.TypeFor[settings.Settings]())
	variables, err := env.GetFieldParamsWithOptions(&settings.Settings{}, env.Options{Prefix: "SLUICE_"})
	require.NoError(t, err)
	for _, variable := range variables {
		lines = append(lines, variable.Key)
	}
	keepsAll(t, "settings.txt", lines)
}

// SLUICE_CONFIG is the one variable that is no field of the settings.
func TestSluiceConfigNamesTheSettingsFile(t *testing.T) {
	c := cluster.Embedded(t)
	c.Configure("noSuchKey: 1")
	_, stderr, status := c.Run("get")
	assert.NotZero(t, status)
	assert.Contains(t, stderr, "noSuchKey")
}

// yamlKeys lists the path of every value in a type. A list adds "[]" to the path, and a map ".*".
func yamlKeys(path string, typ reflect.Type) (keys []string) {
	switch typ.Kind() {
	case reflect.Pointer:
		return yamlKeys(path, typ.Elem())
	case reflect.Slice:
		return yamlKeys(path+"[]", typ.Elem())
	case reflect.Map:
		return yamlKeys(path+".*", typ.Elem())
	case reflect.Struct:
		for field := range typ.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if strings.Contains(options, "inline") {
				keys = append(keys, yamlKeys(path, field.Type)...)
			} else if field.IsExported() && name != "-" {
				keys = append(keys, yamlKeys(path+"."+cmp.Or(name, strings.ToLower(field.Name)), field.Type)...)
			}
		}
		return keys
	}
	return []string{strings.TrimPrefix(path, ".")}
}

func TestYAMLKeys(t *testing.T) {
	type grant struct {
		Scope map[string][]string `yaml:"scope,omitempty"`
	}
	type example struct {
		DataDir  string `yaml:"dataDir"`
		Untagged int
		Derived  string   `yaml:"-"`
		Grants   []*grant `yaml:"grants"`
		Shared   grant    `yaml:",inline"`
	}
	assert.Equal(t, []string{"dataDir", "untagged", "grants[].scope.*[]", "scope.*[]"}, yamlKeys("", reflect.TypeFor[example]()))
}
