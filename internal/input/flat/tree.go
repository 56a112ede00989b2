package flat

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
)

// flattenRoot adds the keys of one YAML or JSON document.
func flattenRoot(root *yaml.Node, out *collector) error {
	if root.ShortTag() == "!!null" {
		return nil
	}
	if root.Kind != yaml.MappingNode {
		return refuse(root.Line, "bad_syntax.not_a_map", "the document is a list or a single value; it must be keys with their values")
	}
	return flatten(root, Entry{Line: root.Line}, 0, out)
}

// flatten adds the keys under a node. at has the node's key, line and comment.
func flatten(node *yaml.Node, at Entry, depth int, out *collector) error {
	if depth > maxDepth {
		return tooDeep(at.Line)
	}
	if err := out.budget.spend(at.Line, 0); err != nil {
		return err
	}
	node = resolve(node)
	if node.Style&yaml.TaggedStyle != 0 && !slices.Contains(knownTags, node.ShortTag()) {
		return refuse(node.Line, "bad_syntax.tag",
			"a value starts with !, which makes it a tag that Sluice does not know; put the value in quotes")
	}
	switch node.Kind {
	case yaml.MappingNode:
		return flattenMap(node, at, depth, out)
	case yaml.SequenceNode:
		return flattenList(node, at, depth, out)
	}
	// With such a space after its colon, a nested key would pass for its parent's value.
	if node.Style == 0 && node.Line > at.Line && wrongSpace.MatchString(node.Value) {
		return badSpace(node.Line)
	}
	if node.ShortTag() != "!!null" {
		at.Value = node.Value
		if reading, typed := springReading(node); typed && reading != node.Value {
			out.warn(at.Line, "value_reread",
				"the value of {key} is kept as written, but Spring would read it as another number or boolean; "+
					"put it in quotes, or write what Spring reads", "key", model.Quote(at.Key, 255))
		}
	}
	return out.add(at)
}

var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp"}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// flattenList gives an empty list an empty value. An item with no comment takes the list's.
func flattenList(list *yaml.Node, at Entry, depth int, out *collector) error {
	if len(list.Content) == 0 {
		return out.add(at)
	}
	for i, item := range list.Content {
		child := Entry{Key: at.Key + "[" + strconv.Itoa(i) + "]", Line: item.Line, Comment: at.Comment}
		if item.HeadComment != "" {
			child.Comment = commentAbove(item)
		}
		if err := out.budget.spend(item.Line, len(at.Key)/growth+len(item.HeadComment)); err != nil {
			return err
		}
		if err := flatten(item, child, depth+1, out); err != nil {
			return err
		}
	}
	return nil
}

// flattenMap gives an empty map no key at all.
func flattenMap(node *yaml.Node, at Entry, depth int, out *collector) error {
	members, err := membersOf(node, depth, out)
	if err != nil {
		return err
	}
	for _, m := range members {
		child := Entry{Key: joinKey(at.Key, m.name), Line: m.key.Line, Comment: commentAbove(m.key)}
		if err := out.budget.spend(m.key.Line, len(at.Key)/growth+len(m.key.HeadComment)); err != nil {
			return err
		}
		if err := flatten(m.value, child, depth+1, out); err != nil {
			return err
		}
	}
	return nil
}

func joinKey(parent, name string) string {
	switch {
	case strings.TrimSpace(parent) == "":
		return name
	case strings.HasPrefix(name, "["):
		return parent + name
	}
	return parent + "." + name
}

// commentAbove leaves out what a blank line separates from the node.
func commentAbove(node *yaml.Node) string {
	lines := strings.Split(node.HeadComment, "\n")
	start := len(lines)
	for start > 0 && lines[start-1] != "" {
		start--
	}
	return describe(lines[start:])
}
