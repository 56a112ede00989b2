package flat

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/document"
	"github.com/sluice/sluice/internal/model"
)

// member is one key of a map.
type member struct {
	name       string
	key, value *yaml.Node
}

// membersOf returns a map's keys with those that it merges in by <<. Its own keys win, and then those of an
// earlier merge. A key wins whole: the maps under two keys of one name are not merged.
func membersOf(node *yaml.Node, depth int, out *collector) ([]member, error) {
	if depth > maxDepth {
		return nil, tooDeep(node.Line)
	}
	var own, merged []member
	var sources []*yaml.Node
	lines := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.ShortTag() == "!!merge" {
			sources = append(sources, mergeSources(value)...)
			continue
		}
		name, err := nameOf(key, out)
		if err != nil {
			return nil, err
		}
		if first, repeated := lines[name]; repeated {
			return nil, refuse(key.Line, "duplicate_key.nested",
				"the key {key} is also on line {line}; keep one, or join what is under them", "key", model.Quote(name, 255),
				"line", first)
		}
		lines[name] = key.Line
		own = append(own, member{name, key, value})
	}
	for _, source := range sources {
		if resolve(source).Kind != yaml.MappingNode {
			return nil, refuse(source.Line, "bad_syntax.merge", "<< takes a map or a list of maps; correct it, or put the key in quotes")
		}
		if err := out.budget.spend(source.Line, 0); err != nil {
			return nil, err
		}
		members, err := membersOf(resolve(source), depth+1, out)
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			if _, taken := lines[m.name]; !taken {
				lines[m.name] = m.key.Line
				merged = append(merged, m)
			}
		}
	}
	return append(merged, own...), nil
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if list := resolve(value); list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{value}
}

// nameOf puts a key that is a number or a boolean in brackets, as Spring does.
func nameOf(key *yaml.Node, out *collector) (string, error) {
	scalar := resolve(key)
	if scalar.Kind != yaml.ScalarNode {
		return "", refuse(key.Line, "bad_syntax.complex_key",
			"a list or a map stands where a key should; put a key or a value that starts with [ or { in quotes")
	}
	if err := out.budget.spend(key.Line, len(scalar.Value)); err != nil {
		return "", err
	}
	// YAML takes such a space for part of the key, which would then be at the wrong level.
	if scalar.Style == 0 && strings.TrimLeft(scalar.Value, "\u00A0\u3000") != scalar.Value {
		return "", badSpace(key.Line)
	}
	reading, typed := model.SpringReading(scalar.Value)
	if !typed || !isPlain(scalar) {
		return document.ShowBuildPlaceholders(scalar.Value), nil
	}
	name := "[" + reading + "]"
	if reading != scalar.Value {
		out.warn(key.Line, "key_reread",
			"the key {written} becomes {key}, as it does in Spring; put it in quotes to keep it",
			"written", model.Quote(scalar.Value, 255), "key", model.Quote(name, 255))
	}
	return name, nil
}
