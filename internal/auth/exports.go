package auth

import (
	"maps"
	"slices"
)

// sumExports adds up what several principals may do with one report. The answer is one grant, so where
// two grants together allow more than any one grant can say, the earlier principal's holds.
func sumExports(parts []*Principal, report string) (sum ExportGrant, granted bool) {
	for _, part := range parts {
		g, ok := part.Export(report)
		switch {
		case !ok:
		case !granted:
			sum, granted = g, true
		default:
			sum = sum.plus(g)
		}
	}
	return sum, granted
}

func (g ExportGrant) plus(other ExportGrant) ExportGrant {
	if other.covers(g) {
		return other
	}
	// Grants that differ only in one field's values are one grant with all those values.
	for field, values := range g.Scope {
		rest := other
		rest.Scope = maps.Clone(other.Scope)
		if rest.Scope[field] == nil {
			continue
		}
		rest.Scope[field] = values
		if rest.covers(g) && g.covers(rest) {
			rest.Scope[field] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(values, other.Scope[field]))))
			return rest
		}
	}
	return g
}

// covers reports whether g allows all that other does.
func (g ExportGrant) covers(other ExportGrant) bool {
	for field, allowed := range g.Scope {
		outside := func(value string) bool { return !slices.Contains(allowed, value) }
		if other.Scope[field] == nil || slices.ContainsFunc(other.Scope[field], outside) {
			return false
		}
	}
	return g.Reveal || !other.Reveal
}
