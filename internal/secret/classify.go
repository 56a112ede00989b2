package secret

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Patterns are lower-case patterns for the keys that a site makes secret, whatever a row says.
type Patterns []string

// Match reports whether a key is always secret.
func (p Patterns) Match(key string) bool { return model.MatchAny(p, strings.ToLower(key)) }

// suspectEndings end the names of credentials, once case and separators are taken away.
var suspectEndings = []string{"secretkey", "secretaccesskey", "privatekey", "apikey", "passwd", "pwd", "passphrase"}

// Suspect reports whether a key is named like a credential. A new one is secret unless its row says otherwise.
func Suspect(key string) bool {
	return slices.ContainsFunc(suspectEndings, func(ending string) bool { return endsIn(key, ending) })
}

// endsIn ignores case and separators. It allocates nothing, since it sees every new key.
func endsIn(key, ending string) bool {
	for i := len(key) - 1; i >= 0 && ending != ""; i-- {
		switch c := key[i]; {
		case c == '-' || c == '_' || c == '.':
		case c|0x20 == ending[len(ending)-1]:
			ending = ending[:len(ending)-1]
		default:
			return false
		}
	}
	return ending == ""
}

// Write is what decides whether a value that is about to be written is a secret.
type Write struct {
	Key string
	// Asked is what the row says.
	Asked model.Optional[bool]
	// Always is true if the key fits the site's Patterns.
	Always bool
	// Newest is the key's newest version, which may be a tombstone.
	Newest *model.Item
	// FromSecret is true if the value was handled as a secret where it came from.
	FromSecret bool
	// MayReveal is true if the writer has the reveal grant on the namespace.
	MayReveal bool
}

// Ruling is whether a value is a secret, and if that is not what its row asked for, why.
type Ruling uint8

// The rulings.
const (
	Public Ruling = iota
	// MadePublic ends a key's being secret.
	MadePublic
	Secret
	// SecretByPattern and SecretForWantOfReveal overrule a row that asked for public.
	SecretByPattern
	SecretForWantOfReveal
)

// IsSecret reports whether the value is to be a secret.
func (r Ruling) IsSecret() bool { return r >= Secret }

// Rule decides a write. Every way of writing passes through here.
func (w Write) Rule() Ruling {
	wasSecret := w.Newest.Secret || w.FromSecret
	askedPublic := w.Asked.Given && !w.Asked.Value
	switch {
	case askedPublic && w.Always:
		return SecretByPattern
	case askedPublic && wasSecret && !w.MayReveal:
		return SecretForWantOfReveal
	case askedPublic && wasSecret:
		return MadePublic
	case askedPublic:
		return Public
	case w.Asked.Given, w.Always, wasSecret, !w.Newest.Live() && Suspect(w.Key):
		return Secret
	}
	return Public
}
