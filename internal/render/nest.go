package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// property is an item, with the steps of its key that are still to be nested. Each is a name after its dot, or in its brackets.
type property struct {
	steps []string
	*events.ResolvedItem
}

// nestedTree turns a.b[0] into {a: {b: [...]}}. Keys that no tree can hold, such as a beside a.b, stay flat
// from that point on. Either way, Spring flattens the result to the same keys.
func nestedTree(items []events.ResolvedItem) *yaml.Node {
	var properties []property
	for i, item := range items {
		if item.Form != events.FormFile {
			properties = append(properties, property{stepsOf(item.Key, model.Position(item.Position).Joints()), &items[i]})
		}
	}
	return nestMap(properties, "")
}

// stepsOf cuts a key before each dot and bracket that was a step down in its file, or could have been.
func stepsOf(key string, joints model.Joints) (steps []string) {
	start, inBrackets := 0, false
	for at := range len(key) {
		if model.IsSeparator(key[at]) {
			// Spring puts no dot before a name that starts with a bracket.
			nameFollows := key[at] == '[' || (at+1 < len(key) && key[at+1] != '[')
			if at > 0 && joints&1 == 0 && !inBrackets && nameFollows {
				steps, start = append(steps, key[start:at]), at
			}
			joints >>= 1
		}
		inBrackets = key[at] == '[' || (inBrackets && key[at] != ']')
	}
	return append(steps, key[start:])
}

// byStep groups properties by their first step, which it takes off. The steps are in the order in which they first come.
func byStep(properties []property) (steps []string, groups map[string][]property) {
	groups = map[string][]property{}
	for _, p := range properties {
		if groups[p.steps[0]] == nil {
			steps = append(steps, p.steps[0])
		}
		groups[p.steps[0]] = append(groups[p.steps[0]], property{p.steps[1:], p.ResolvedItem})
	}
	for step, group := range groups {
		if len(group) > 1 { // another layer, or a later import, has filled the map
			groups[step] = slices.DeleteFunc(group, func(p property) bool { return len(p.steps) == 0 && p.Form == events.FormEmptyMap })
		}
	}
	return steps, groups
}

func isValue(p property) bool { return len(p.steps) == 0 }

// nestMap makes a map of properties that each have a step left. dot is what their first steps may start with.
func nestMap(properties []property, dot string) *yaml.Node {
	node, taken := &yaml.Node{Kind: yaml.MappingNode}, map[string]bool{}
	add := func(step string, group []property) {
		key := nameNode(strings.TrimPrefix(step, dot))
		if isValue(group[0]) {
			key.HeadComment = comment(group[0].Description)
		}
		node.Content, taken[step] = append(node.Content, key, nestValue(group)), true
	}
	steps, groups := byStep(properties)
	for _, step := range steps {
		if group := groups[step]; len(group) == 1 || !slices.ContainsFunc(group, isValue) {
			add(step, group)
			continue
		}
		for _, p := range groups[step] {
			add(step+strings.Join(p.steps, ""), []property{{nil, p.ResolvedItem}})
		}
	}
	if 2*len(taken) < len(node.Content) { // a key that stayed flat is also the name of a map
		return nestMap(flattened(properties), dot)
	}
	return node
}

func flattened(properties []property) (flat []property) {
	for _, p := range properties {
		flat = append(flat, property{[]string{strings.Join(p.steps, "")}, p.ResolvedItem})
	}
	return flat
}

// nestValue makes one value of a group that is one value, or has none that is.
func nestValue(group []property) *yaml.Node {
	if isValue(group[0]) {
		return valueNode(group[0].ResolvedItem)
	}
	if list := nestList(group); list != nil {
		return list
	}
	return nestMap(group, ".")
}

// nestList returns nil unless the first steps are the indexes of a list with no gap.
func nestList(properties []property) *yaml.Node {
	_, groups := byStep(properties)
	elements := make([][]property, len(groups))
	for i := range elements {
		elements[i] = groups["["+strconv.Itoa(i)+"]"]
		if elements[i] == nil || (len(elements[i]) > 1 && slices.ContainsFunc(elements[i], isValue)) {
			return nil
		}
	}
	list, last := &yaml.Node{Kind: yaml.SequenceNode}, ""
	for _, element := range elements {
		node := nestValue(element)
		// An import gives each element the comment above its list.
		if isValue(element[0]) && element[0].Description != last {
			node.HeadComment, last = comment(element[0].Description), element[0].Description
		}
		list.Content = append(list.Content, node)
	}
	return list
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	keyword   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
	// typedName is what Spring makes of a key that is a number or a boolean.
	typedName = regexp.MustCompile(`^\[(0|-?[1-9]\d*|true|false)\]$`)
)

func nameNode(name string) *yaml.Node {
	switch {
	case typedName.MatchString(name):
		return plain(strings.Trim(name, "[]"))
	case plainName.MatchString(name) && !keyword.MatchString(name):
		return plain(name)
	}
	return quoted(name)
}

// comment puts a description on one line, so that none of it can become a key.
func comment(description string) string {
	words := strings.FieldsFunc(description, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) })
	if len(words) == 0 {
		return ""
	}
	return "# " + strings.Join(words, " ")
}
