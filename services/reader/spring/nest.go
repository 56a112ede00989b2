package spring

import (
	"strconv"
	"strings"
)

// A property's path is its key, or the part of it that is still to be nested.
type property struct{ path, value string }

// nestObject turns a.b[0] into {"a": {"b": [...]}}. Keys that no tree can hold, such as a beside a.b or a list with
// a gap, stay flat from that point on. Either way, Spring flattens the result to the same keys.
func nestObject(properties []property) map[string]any {
	groups := map[string][]property{}
	for _, p := range properties {
		end := strings.IndexAny(p.path, ".[")
		if end <= 0 {
			end = len(p.path)
		}
		name := p.path[:end]
		groups[name] = append(groups[name], property{p.path[end:], p.value})
	}
	object := map[string]any{}
	for name, group := range groups {
		if value, ok := nestValue(group); ok {
			object[name] = value
			continue
		}
		for _, p := range group {
			object[name+p.path] = p.value
		}
	}
	return object
}

// nestValue makes one value of what follows a name or an index, if it is all of one kind.
func nestValue(group []property) (value any, ok bool) {
	if group[0].path == "" {
		return group[0].value, len(group) == 1
	}
	if group[0].path[0] == '[' {
		return nestList(group)
	}
	members := make([]property, len(group))
	for i, p := range group {
		path, dotted := strings.CutPrefix(p.path, ".")
		// Spring puts no dot before a key that starts with a bracket.
		if !dotted || path == "" || path[0] == '[' {
			return nil, false
		}
		members[i] = property{path, p.value}
	}
	return nestObject(members), true
}

func nestList(group []property) (list []any, ok bool) {
	elements := map[string][]property{}
	for _, p := range group {
		end := strings.Index(p.path, "]") + 1
		index := p.path[:end]
		elements[index] = append(elements[index], property{p.path[end:], p.value})
	}
	for i := range len(elements) {
		element := elements["["+strconv.Itoa(i)+"]"]
		if element == nil {
			return nil, false
		}
		value, ok := nestValue(element)
		if !ok {
			return nil, false
		}
		list = append(list, value)
	}
	return list, true
}
