package model

import (
	"cmp"
	"strings"
)

// Match reports whether name fits a pattern of a grant, a rule or a setting. The empty pattern fits everything. The only
// special character is *, which also crosses "." and "/", so that a key holding [ or ? can be named as it is.
func Match(pattern, name string) bool {
	if pattern != "" && pattern[len(pattern)-1] != '*' && !strings.HasSuffix(name, pattern[len(pattern)-1:]) {
		return false // as it is for most of a million keys
	}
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

// MatchAny reports whether name fits one of the patterns.
func MatchAny(patterns []string, name string) bool {
	for _, p := range patterns {
		if Match(p, name) {
			return true
		}
	}
	return false
}

// Choice returns the namespaces that someone has chosen, as a pattern for the app and one for the env. An empty one stands for all.
func Choice(app, env string) Name {
	return Name{App: cmp.Or(Canonical(app), "*"), Env: cmp.Or(Canonical(env), "*")}
}

// Fits reports whether a namespace's app and env match those of a pattern.
func (n Name) Fits(pattern Name) bool { return Match(pattern.App, n.App) && Match(pattern.Env, n.Env) }

// Contains reports whether text contains a search's text, which must be in lower case.
func Contains(text, lowerQuery string) bool {
	return strings.Contains(strings.ToLower(text), lowerQuery)
}
