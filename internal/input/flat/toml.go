package flat

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/document"
	"github.com/sluice/sluice/internal/model"
)

// maxTOMLBytes is lower than MaxBytes, because the library's check for repeated keys grows faster than the file.
const maxTOMLBytes = 256 << 10

// parseTOML builds the tree that YAML has, so that both flatten alike.
func parseTOML(text string, out *collector) error {
	if len(text) > maxTOMLBytes {
		return model.RefuseInput("file_too_large.toml", "a TOML file may have up to 256 KiB; split it, or import it as YAML")
	}
	text = withLF(text)
	if fault := document.CheckTOML(text); fault != nil {
		return refuse(fault.Line, "bad_syntax.toml",
			"the file is not valid TOML; look for a missing quote or bracket, a no-break space, or a repeated key")
	}
	r := tomlReader{members: map[tomlMember]*yaml.Node{}, text: text, line: 1}
	r.parser.Reset([]byte(text))
	root := &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	for table := root; r.parser.NextExpression(); {
		switch expression := r.parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			r.set(table, expression)
		case unstable.Table:
			table = r.descend(root, expression.Key())
		case unstable.ArrayTable:
			list := r.descend(root, expression.Key())
			table = &yaml.Node{Kind: yaml.MappingNode, Line: r.line}
			list.Kind, list.Content = yaml.SequenceNode, append(list.Content, table)
		}
	}
	return flattenRoot(root, false, out)
}

type tomlMember struct {
	table *yaml.Node
	name  string
}

type tomlReader struct {
	parser  unstable.Parser
	members map[tomlMember]*yaml.Node
	text    string
	// offset is where the last key was, and line is the line of that place.
	offset, line int
}

// descend returns the node that a dotted key names, which is an empty table if it is new.
func (r *tomlReader) descend(node *yaml.Node, key unstable.Iterator) *yaml.Node {
	for key.Next() {
		if node.Kind == yaml.SequenceNode { // a path through an array of tables means its last
			node = node.Content[len(node.Content)-1]
		}
		start := int(key.Node().Raw.Offset)
		r.offset, r.line = start, r.line+strings.Count(r.text[r.offset:start], "\n")
		member := tomlMember{node, string(key.Node().Data)}
		if r.members[member] == nil {
			r.members[member] = &yaml.Node{Kind: yaml.MappingNode, Line: r.line}
			node.Content = append(node.Content, r.quoted(member.name), r.members[member])
		}
		node = r.members[member]
	}
	return node
}

func (r *tomlReader) quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text, Line: r.line}
}

func (r *tomlReader) set(table *yaml.Node, pair *unstable.Node) {
	r.fill(r.descend(table, pair.Key()), pair.Value())
}

// fill makes an empty table into a value.
func (r *tomlReader) fill(node *yaml.Node, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		for pairs := value.Children(); pairs.Next(); {
			r.set(node, pairs.Node())
		}
	case unstable.Array:
		node.Kind = yaml.SequenceNode
		for elements := value.Children(); elements.Next(); {
			element := &yaml.Node{Kind: yaml.MappingNode, Line: r.line}
			r.fill(element, elements.Node())
			node.Content = append(node.Content, element)
		}
	case unstable.String:
		*node = *r.quoted(string(value.Data))
	default:
		node.Kind, node.Value = yaml.ScalarNode, string(value.Data)
	}
}
