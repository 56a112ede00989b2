package secret

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret/credential"
)

// Patterns are lower-case patterns for the keys that a site makes secret, whatever a row says.
type Patterns []string

// Match reports whether a key is always secret.
func (p Patterns) Match(key string) bool { return model.MatchAny(p, strings.ToLower(key)) }

// PatternsWith returns the patterns that every site has, followed by a site's own.
func PatternsWith(own []string) Patterns {
	patterns := Patterns{"*password", "*secret", "*token", "*api-key", "*api_key", "*apikey"}
	for _, pattern := range own {
		if pattern = strings.ToLower(strings.TrimSpace(pattern)); pattern != "" { // the empty pattern would fit every key
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// Write is what decides whether a value that is about to be written is a secret.
type Write struct {
	App, Key, Value string
	// Asked is what the row says.
	Asked model.Optional[bool]
	// Always is true if the key fits the site's Patterns.
	Always bool
	// Newest is the key's newest version, which may be a tombstone.
	Newest model.Item
	// FromSecret is true if the value was handled as a secret where it came from.
	FromSecret bool
	// Copied is true if the value is one that Sluice holds, or has held. Looking at it would tell nothing new.
	Copied bool
	// Beneath is true if the key is a secret in a lower layer.
	Beneath bool
	// MayReveal is true if the writer has the reveal grant on the namespace.
	MayReveal bool
}

// Ruling is whether a value is a secret, and if that is not what its row asked for, why.
type Ruling uint8

// The rulings.
const (
	Public Ruling = iota
	// PublicCredential is a new value that holds a credential, and whose row says that it is public.
	PublicCredential
	// MadePublic ends a key's being secret.
	MadePublic
	Secret
	// SecretByPattern and SecretForWantOfReveal overrule a row that asked for public.
	SecretByPattern
	SecretForWantOfReveal
	// The rest are of a row that says nothing. SecretStill is of a copy of a public value, whose key has since been made secret.
	SecretStill
	SecretByLayer
	SecretByName
	SecretByValue
)

// IsSecret reports whether the value is to be a secret.
func (r Ruling) IsSecret() bool { return r >= Secret }

// Rule decides a write. Every way of writing passes through here.
func (w *Write) Rule() Ruling {
	wasSecret := w.Newest.Secret || w.FromSecret
	isNew := !w.Newest.Live() || w.Newest.Value != w.Value
	switch {
	case w.Asked.Given && !w.Asked.Value:
		return w.ruleOnPublic(wasSecret || (w.Beneath && isNew), isNew)
	case !w.Asked.Given && w.Copied && w.Newest.Secret:
		return SecretStill
	case w.Asked.Given, w.Always, wasSecret:
		return Secret
	case w.Beneath && isNew:
		return SecretByLayer
	case w.Copied, !isNew:
		return Public
	case !w.Newest.Live() && credential.InName(w.App, w.Key, w.Value):
		return SecretByName
	case credential.InText(w.Value):
		return SecretByValue
	}
	return Public
}

// ruleOnPublic decides a write whose row asks for it to be public.
func (w *Write) ruleOnPublic(wasSecret, isNew bool) Ruling {
	switch {
	case w.Always:
		return SecretByPattern
	case wasSecret && !w.MayReveal:
		return SecretForWantOfReveal
	case wasSecret:
		return MadePublic
	case isNew && credential.InText(w.Value):
		return PublicCredential
	}
	return Public
}
