package flat

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/document"
	"github.com/sluice/sluice/internal/model"
)

// flattenRoot adds the keys of one YAML or JSON document.
func flattenRoot(root *yaml.Node, saysOnlyText bool, out *collector) error {
	if root.ShortTag() == "!!null" {
		return nil
	}
	if root.Kind != yaml.MappingNode {
		return refuse(root.Line, "bad_syntax.not_a_map", "the document is a list or a single value; "+
			"give it keys with their values, or import it whole with --format file")
	}
	err := flatten(root, Entry{Line: root.Line, Joints: model.Some[model.Joints](0)}, 0, out)
	for i := 0; i < len(out.entries) && saysOnlyText; i++ {
		out.entries[i].Form, out.entries[i].Joints = model.Optional[model.Form]{}, model.Optional[model.Joints]{}
	}
	return err
}

// isFlatRender recognises what sluice render writes without --nested: one level, with every key and value in double quotes.
// That says nothing of forms or nesting. All of JSON's keys have quotes, so there one must also be a path.
func isFlatRender(root *yaml.Node, needsPath bool) bool {
	hasPath := false
	for i, node := range root.Content {
		if node.Kind != yaml.ScalarNode || node.Style != yaml.DoubleQuotedStyle {
			return false
		}
		hasPath = hasPath || (i%2 == 0 && strings.ContainsAny(node.Value, ".["))
	}
	return hasPath || !needsPath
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
	switch value := document.ShowBuildPlaceholders(node.Value); {
	case node.ShortTag() == "!!null":
		at.Form = model.Some(model.FormNull)
	case isPlain(node) && !strings.HasPrefix(value, "@"):
		at.Value, at.Form = value, model.Some(model.FormPlain)
	default:
		at.Value, at.Form = value, model.Some(model.FormText)
	}
	return out.add(at)
}

// isPlain reports whether a parser would work out a scalar's type from its text.
func isPlain(scalar *yaml.Node) bool {
	if scalar.Style&yaml.TaggedStyle != 0 {
		return scalar.ShortTag() != "!!str"
	}
	return scalar.Style == 0
}

var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp"}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// flattenList gives an item with no comment the list's.
func flattenList(list *yaml.Node, at Entry, depth int, out *collector) error {
	if len(list.Content) == 0 {
		at.Form = model.Some(model.FormEmptyList)
		return out.add(at)
	}
	for i, item := range list.Content {
		child := Entry{Key: at.Key + "[" + strconv.Itoa(i) + "]", Line: item.Line, Comment: at.Comment, Joints: at.Joints}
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

func flattenMap(node *yaml.Node, at Entry, depth int, out *collector) error {
	members, err := membersOf(node, depth, out)
	if err != nil {
		return err
	}
	if len(members) == 0 && depth > 0 {
		at.Form = model.Some(model.FormEmptyMap)
		return out.add(at)
	}
	for _, m := range members {
		child := Entry{Key: joinKey(at.Key, m.name), Line: m.key.Line, Comment: commentAbove(m.key)}
		child.Joints = model.Some(at.Joints.Value.With(child.Key, len(at.Key)))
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
	return document.ShowBuildPlaceholders(describe(lines[start:]))
}
