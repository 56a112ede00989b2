// Package render writes an app's configuration in the forms that programs read: properties, YAML,
// JSON and environment variables. Flat output has whole keys and only text, so it reads back exactly. Nested output has
// the shape and the types of the files that were imported.
package render

import (
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/pkg/events"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	Properties Format = "properties"
	YAML       Format = "yaml"
	JSON       Format = "json"
	Env        Format = "env"
)

// Formats lists them all.
var Formats = []Format{Properties, YAML, JSON, Env}

// MediaType is the Content-Type of a file in the format.
func (f Format) MediaType() string {
	switch f {
	case YAML:
		return "application/yaml"
	case JSON:
		return "application/json"
	}
	return "text/plain; charset=utf-8"
}

// IsFlat reports whether an item is one of the keys of flat output. A whole file is not, and an empty map has no value.
func IsFlat(item events.ResolvedItem) bool {
	return item.Form != events.FormFile && item.Form != events.FormEmptyMap
}

func flatOnly(items []events.ResolvedItem) []events.ResolvedItem {
	return slices.DeleteFunc(slices.Clone(items), func(item events.ResolvedItem) bool { return !IsFlat(item) })
}

// Write writes items flat, in their order. If the format cannot hold them, it writes nothing and returns an *UnfitError.
func Write(w io.Writer, format Format, items []events.ResolvedItem) error {
	items = flatOnly(items)
	switch format {
	case Properties:
		return writeProperties(w, items)
	case YAML:
		return writeYAML(w, flatTree(items))
	case JSON:
		return writeJSON(w, flatTree(items))
	case Env:
		return writeEnv(w, items)
	}
	return fmt.Errorf("there is no format %q; use properties, yaml, json or env", format)
}

// flatTree quotes everything, because parsers disagree on what no, 010 and 1e3 mean.
func flatTree(items []events.ResolvedItem) *yaml.Node {
	tree := &yaml.Node{Kind: yaml.MappingNode}
	for _, item := range items {
		tree.Content = append(tree.Content, quoted(item.Key), quoted(item.Value))
	}
	return tree
}

// WriteNested writes items as their files had them: YAML or JSON nested, and YAML or properties with descriptions as comments.
func WriteNested(w io.Writer, format Format, items []events.ResolvedItem) error {
	switch format {
	case YAML:
		return writeYAML(w, nestedTree(items))
	case Properties:
		return writeDescribed(w, flatOnly(items))
	}
	return writeJSON(w, nestedTree(items))
}
