package spring

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// A nested file is made in memory, so it is bounded.
const (
	maxNestedKeys  = 20_000
	maxNestedBytes = 8 << 20
)

func writeProperties(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	out := bufio.NewWriter(w)
	var writeErr error
	err := layers.Merge(ctx, stack, "", func(_ *reader.Snapshot, item *model.PublishedItem) bool {
		writeErr = render.Write(out, render.Properties, []events.ResolvedItem{{Key: item.Key, Value: item.Value}})
		return writeErr == nil
	})
	return cmp.Or(err, writeErr, out.Flush())
}

func writeJSON(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	document, err := nested(ctx, stack)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func writeYAML(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	document, err := nested(ctx, stack)
	if err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlNode(document)); err != nil {
		return err
	}
	return encoder.Close()
}

func nested(ctx context.Context, stack []*reader.Snapshot) (map[string]any, error) {
	var properties []property
	size, fits := 0, true
	err := layers.Merge(ctx, stack, "", func(_ *reader.Snapshot, item *model.PublishedItem) bool {
		key, value := item.Key, item.Value
		properties = append(properties, property{key, value})
		// Each level of nesting costs about as much as a short value.
		size += len(key) + len(value) + 64*(strings.Count(key, ".")+strings.Count(key, "["))
		fits = len(properties) <= maxNestedKeys && size <= maxNestedBytes
		return fits
	})
	if err != nil {
		return nil, err
	}
	if !fits {
		return nil, model.Refuse(events.CodeTooLarge, "reply_too_large.nested",
			"YAML and JSON are served for up to {keys} keys and about {size} MiB; ask for .properties",
			"keys", maxNestedKeys, "size", maxNestedBytes>>20)
	}
	return nestObject(properties), nil
}

var (
	plainKey = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	keyword  = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// yamlNode quotes every value, because parsers disagree on what no, 010 and 1e3 mean.
func yamlNode(value any) *yaml.Node {
	node := &yaml.Node{}
	switch value := value.(type) {
	case string:
		node.Kind, node.Style, node.Value = yaml.ScalarNode, yaml.DoubleQuotedStyle, value
	case []any:
		node.Kind = yaml.SequenceNode
		for _, element := range value {
			node.Content = append(node.Content, yamlNode(element))
		}
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := yamlNode(key)
			if plainKey.MatchString(key) && !keyword.MatchString(key) {
				name.Style = 0
			}
			node.Content = append(node.Content, name, yamlNode(value[key]))
		}
	}
	return node
}
