package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// YAML and JSON are both written from YAML's tree, which keeps the order of a map's keys.

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// plain is left for the parser to give a type.
func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

const null = "null"

func valueNode(item *events.ResolvedItem) *yaml.Node {
	switch item.Form {
	case events.FormPlain:
		return plain(item.Value)
	case events.FormNull:
		return plain(null)
	case events.FormEmptyList:
		return &yaml.Node{Kind: yaml.SequenceNode}
	case events.FormEmptyMap:
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	return quoted(item.Value)
}

func writeYAML(w io.Writer, tree *yaml.Node) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(tree); err != nil {
		return err
	}
	return encoder.Close()
}

func writeJSON(w io.Writer, tree *yaml.Node) error {
	var compact, indented bytes.Buffer
	appendJSON(&compact, tree)
	if err := json.Indent(&indented, compact.Bytes(), "", "  "); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s\n", bytes.TrimSpace(indented.Bytes()))
	return err
}

func appendJSON(out *bytes.Buffer, node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		out.WriteByte('{')
		for i := 0; i < len(node.Content); i += 2 {
			appendComma(out, i)
			appendString(out, jsonName(node.Content[i]))
			out.WriteByte(':')
			appendJSON(out, node.Content[i+1])
		}
		out.WriteByte('}')
	case yaml.SequenceNode:
		out.WriteByte('[')
		for i, element := range node.Content {
			appendComma(out, i)
			appendJSON(out, element)
		}
		out.WriteByte(']')
	default:
		appendScalar(out, node)
	}
}

// jsonName puts a number or a boolean back in its brackets, since JSON has no such keys.
func jsonName(key *yaml.Node) string {
	if key.Style == 0 && typedName.MatchString("["+key.Value+"]") {
		return "[" + key.Value + "]"
	}
	return key.Value
}

func appendComma(out *bytes.Buffer, index int) {
	if index > 0 {
		out.WriteByte(',')
	}
}

func appendScalar(out *bytes.Buffer, node *yaml.Node) {
	if node.Style == 0 && node.Value == null {
		out.WriteString(null)
	} else if literal, typed := plainJSON(node); typed {
		out.WriteString(literal)
	} else {
		appendString(out, node.Value)
	}
}

func plainJSON(node *yaml.Node) (literal string, typed bool) {
	if node.Style != 0 {
		return "", false
	}
	return model.PlainJSON(node.Value)
}

func appendString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string has an encoding
}
