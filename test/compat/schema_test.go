package compat

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// direction is the way that an event goes, seen from Sluice. The schema of one that it receives may not accept less,
// and that of one that it sends may not promise less. Neither may lose a property or a value of an enum.
type direction int

const (
	sent direction = iota
	received
)

// losses lists what today's JSON schema takes away from the released one.
func (d direction) losses(path string, released, today object) (losses []string) {
	keywords := slices.Concat(slices.Collect(maps.Keys(released)), slices.Collect(maps.Keys(today)))
	slices.Sort(keywords)
	for _, keyword := range missing(slices.Compact(keywords), prose) {
		was, is := released[keyword], today[keyword]
		switch {
		case keyword == "properties":
			losses = append(losses, d.propertyLosses(path, asObject(was), asObject(is))...)
		case asObject(was) != nil && asObject(is) != nil && (keyword == "items" || keyword == "additionalProperties"):
			losses = append(losses, d.losses(path+"[]", asObject(was), asObject(is))...)
		case keyword == "const" || keyword == "enum":
			// These are compared together, below.
		case !d.keeps(keyword, was, is):
			losses = append(losses, fmt.Sprintf("%s: %s was %v and is %v", path, keyword, was, is))
		}
	}

	was, is := choices(released), choices(today)
	if was == nil || is == nil {
		if !d.keeps("enum", released["enum"], today["enum"]) || !d.keeps("const", released["const"], today["const"]) {
			losses = append(losses, fmt.Sprintf("%s: the choices were %v and are %v", path, was, is))
		}
		return losses
	}
	for _, value := range missing(was, is) {
		losses = append(losses, fmt.Sprintf("%s: the value %s is gone", path, value))
	}
	return losses
}

func (d direction) propertyLosses(path string, released, today object) (losses []string) {
	for _, name := range slices.Sorted(maps.Keys(released)) {
		if today[name] == nil {
			losses = append(losses, path+"."+name+" is gone")
			continue
		}
		losses = append(losses, d.losses(path+"."+name, asObject(released[name]), asObject(today[name]))...)
	}
	return losses
}

// keeps reports whether the change of one keyword is harmless. A nil value is an absent keyword.
func (d direction) keeps(keyword string, was, is any) bool {
	if d == received {
		return allowsAsMuch(keyword, is, was)
	}
	return allowsAsMuch(keyword, was, is)
}

// allowsAsMuch reports whether a keyword with the value wide allows all that it does with narrow. When unsure, it says no.
func allowsAsMuch(keyword string, wide, narrow any) bool {
	switch {
	case wide == nil || reflect.DeepEqual(wide, narrow):
		return true
	case narrow == nil:
		return false
	case keyword == "required":
		return len(missing(asList(wide), asList(narrow))) == 0
	case keyword == "type" || keyword == "oneOf" || keyword == "anyOf":
		return len(missing(asList(narrow), asList(wide))) == 0
	}
	w, wideIsInt := wide.(int)
	n, narrowIsInt := narrow.(int)
	return wideIsInt && narrowIsInt && (strings.HasPrefix(keyword, "min") && w < n || strings.HasPrefix(keyword, "max") && w > n)
}

// choices returns the values that a schema lists, or nil if it lists none.
func choices(schema object) []string {
	return append(asList(schema["enum"]), asList(schema["const"])...)
}

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

// asList returns the members of a list, or a lone value, as text.
func asList(value any) (members []string) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	for _, member := range list {
		members = append(members, fmt.Sprintf("%#v", member))
	}
	return members
}
