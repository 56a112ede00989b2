// Package render writes an app's configuration in the forms that programs read: properties, YAML,
// JSON and environment variables. Keys stay flat and values stay text, so each form reads back exactly.
package render

import (
	"encoding/json"
	"fmt"
	"io"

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

// Write writes items, which must be in key order. If the format cannot hold them,
// it writes nothing and returns an *UnfitError.
func Write(w io.Writer, format Format, items []events.ResolvedItem) error {
	switch format {
	case Properties:
		return writeProperties(w, items)
	case YAML:
		return writeYAML(w, items)
	case JSON:
		return writeJSON(w, items)
	case Env:
		return writeEnv(w, items)
	}
	return fmt.Errorf("there is no format %q; use properties, yaml, json or env", format)
}

// writeYAML quotes everything, because parsers disagree on what no, 010 and 1e3 mean.
func writeYAML(w io.Writer, items []events.ResolvedItem) error {
	quoted := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	document := &yaml.Node{Kind: yaml.MappingNode}
	for _, item := range items {
		document.Content = append(document.Content, quoted(item.Key), quoted(item.Value))
	}
	encoder := yaml.NewEncoder(w)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return encoder.Close()
}

// Values returns each key's value.
func Values(items []events.ResolvedItem) map[string]string {
	values := make(map[string]string, len(items))
	for _, item := range items {
		values[item.Key] = item.Value
	}
	return values
}

func writeJSON(w io.Writer, items []events.ResolvedItem) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(Values(items))
}
