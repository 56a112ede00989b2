// Package pattern matches the names in grants, rules and secret-key settings.
// The only special character is *, which also crosses "." and "/", so that a key
// holding [ or ? can be named as it is.
package pattern

import "strings"

// Match reports whether name fits pattern. The empty pattern fits everything.
func Match(pattern, name string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == "" || pattern == name
	}
	name, ok := strings.CutPrefix(name, head)
	for ok {
		head, rest, starred = strings.Cut(rest, "*")
		if !starred {
			return strings.HasSuffix(name, head)
		}
		_, name, ok = strings.Cut(name, head)
	}
	return false
}

// Any reports whether name fits one of the patterns.
func Any(patterns []string, name string) bool {
	for _, p := range patterns {
		if Match(p, name) {
			return true
		}
	}
	return false
}
