package compat

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/test/internal/cluster"
)

// object is a JSON or YAML object.
type object = map[string]any

func TestTheAsyncAPIDocumentIsKept(t *testing.T) {
	path := filepath.Join(release, "api", "asyncapi.yaml")
	released, today := readObject(t, path), readObject(t, filepath.Join(cluster.Root(), "api", "asyncapi.yaml"))
	delete(released, "info")
	delete(released, "asyncapi")
	report(t, path, documentLosses("", released, today))
}

func TestEventSchemasAreKept(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(release, "api", "schemas", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name, way := filepath.Base(path), sent
		if strings.Contains(name, "-requested.") {
			way = received
		}
		today := readObject(t, filepath.Join(cluster.Root(), "api", "schemas", name))
		report(t, path, way.losses("event", readObject(t, path), today))
	}
}

func readObject(t *testing.T, path string) object {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return parseObject(t, string(text))
}

func parseObject(t *testing.T, text string) (parsed object) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

// prose lists the keys whose values are only for people.
var prose = []string{"description", "summary", "title", "examples", "$comment"}

// documentLosses lists the values of released that today lacks or has changed.
func documentLosses(path string, released, today any) (losses []string) {
	was, wasObject := released.(object)
	is, isObject := today.(object)
	if !wasObject || !isObject {
		if reflect.DeepEqual(released, today) {
			return nil
		}
		return []string{path + " is gone or changed"}
	}
	for _, key := range missing(slices.Sorted(maps.Keys(was)), prose) {
		losses = append(losses, documentLosses(path+"/"+key, was[key], is[key])...)
	}
	return losses
}

func TestDocumentLosses(t *testing.T) {
	released := parseObject(t, `{a: {address: x, description: old}, b: {address: y}}`)
	for today, want := range map[string][]string{
		`{a: {address: x, description: new, more: 1}, b: {address: y}, c: {}}`: nil,
		`{a: {address: z}, b: {address: y}}`:                                   {"/a/address is gone or changed"},
		`{a: {address: x}}`:                                                    {"/b is gone or changed"},
	} {
		assert.Equal(t, want, documentLosses("", released, parseObject(t, today)), today)
	}
}
