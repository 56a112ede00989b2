package auth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
)

// Claims are what an issuer says about a caller. A nested claim's name is its path, joined by dots.
type Claims map[string][]string

// FlattenClaims takes the claims of a token, as encoding/json decodes them with UseNumber.
func FlattenClaims(token map[string]any) Claims {
	claims := Claims{}
	for name, value := range token {
		claims.add(name, value)
	}
	return claims
}

func (c Claims) add(name string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for inner, value := range v {
			c.add(name+"."+inner, value)
		}
	case []any:
		for _, value := range v {
			c.add(name, value)
		}
	case string:
		c[name] = append(c[name], v)
	case bool:
		c[name] = append(c[name], strconv.FormatBool(v))
	case fmt.Stringer:
		c[name] = append(c[name], v.String())
	}
}

func (c Claims) first(name string) string {
	if len(c[name]) == 0 {
		return ""
	}
	return c[name][0]
}

// emailVerdict is what says whether the address is verified. Entra has a claim of its own for that.
func (c Claims) emailVerdict() string { return cmp.Or(c.first("email_verified"), c.first("xms_edov")) }

// JudgeEmail reports whether the claims say, either way, if their address is verified.
func (c Claims) JudgeEmail() bool { return c.emailVerdict() != "" }

// AddVerifiedEmail adds what the provider has said apart from the token.
func (c Claims) AddVerifiedEmail(email string) {
	c["email"], c["email_verified"] = []string{email}, []string{"true"}
}

// HaveUnverifiedEmail reports whether there is an address that no selector may go by.
func (c Claims) HaveUnverifiedEmail() bool { return c.first("email") != "" && verifiedEmail(c) == "" }

// LackGroups reports whether the provider has left the groups out for being too many, as Entra does.
func (c Claims) LackGroups() bool {
	return c.first("_claim_names.groups") != "" || c.first("hasgroups") == "true"
}

// Selector picks the callers of one issuer who have, for every claim that it lists, a value that fits one of the patterns.
type Selector struct {
	Issuer string              `yaml:"issuer"`
	Claims map[string]Patterns `yaml:",inline"`
}

// Patterns are written as one pattern or as a list.
type Patterns []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Patterns) UnmarshalYAML(node *yaml.Node) error {
	switch node.Kind {
	case yaml.ScalarNode:
		*p = Patterns{node.Value}
		return nil
	case yaml.SequenceNode:
		return node.Decode((*[]string)(p))
	default:
		return fmt.Errorf("line %d: a claim takes a value or a list of values; write a nested claim as outer.inner", node.Line)
	}
}

func (p Patterns) fit(value string) bool {
	return slices.ContainsFunc(p, func(one string) bool { return model.Match(one, value) })
}

// match returns the values by which a caller fits the selector, or nil.
func (s Selector) match(issuer string, claims Claims) Claims {
	if issuer != s.Issuer {
		return nil
	}
	matched := Claims{}
	for name, patterns := range s.Claims {
		at := slices.IndexFunc(claims[name], patterns.fit)
		if at < 0 {
			return nil
		}
		matched[name] = []string{claims[name][at]}
	}
	return matched
}

func (s Selector) check(issuers []Issuer) error {
	if !slices.ContainsFunc(issuers, func(i Issuer) bool { return i.URL == s.Issuer }) {
		return fmt.Errorf("names the issuer %q, which oidc does not list; write it the same in both", s.Issuer)
	}
	// Some issuers sign for anyone in the world.
	if len(s.Claims) == 0 {
		return errors.New(`needs a claim, such as groups; for all of the issuer's callers, write sub: "*"`)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Claims)) {
		if len(s.Claims[name]) == 0 || slices.Contains(s.Claims[name], "") {
			return fmt.Errorf("gives %s no value", name)
		}
	}
	return nil
}
