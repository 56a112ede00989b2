package model

import (
	"slices"
	"strings"
)

// Actor is whoever asked for something to be done. Work that runs later carries its Actor with it, as JSON.
type Actor struct {
	// Name is what records show as the operator. No two callers have the same one.
	Name string `json:"name"`
	// Aliases are the other names of the person: a principal's person setting, an e-mail address, a user name.
	// Their owner may have chosen them, so they are never a reason to allow something.
	Aliases []string `json:"aliases,omitempty"`

	// Issuer and Subject identify a caller who came through OpenID Connect. For any other, the rest is empty.
	Issuer  string `json:"issuer,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Principals are those that the caller's claims selected, and Claims the values that did so.
	Principals []string            `json:"principals,omitempty"`
	Claims     map[string][]string `json:"claims,omitempty"`
}

// SamePerson reports whether one person may be behind both actors. In doubt it says yes, so use it to refuse
// something, such as an approval, and never to allow it: for "is this the caller's own", compare the names.
func (a Actor) SamePerson(b Actor) bool {
	if a.Issuer != "" && a.Issuer == b.Issuer && a.Subject == b.Subject {
		return true
	}
	// Whoever signs in as a principal may also hold its token.
	if slices.Contains(a.Principals, b.Name) || slices.Contains(b.Principals, a.Name) {
		return true
	}
	return a.goesBy(b.Name) || slices.ContainsFunc(b.Aliases, a.goesBy)
}

// Equal reports whether two actors are known by the same names.
func (a Actor) Equal(b Actor) bool {
	return a.Name == b.Name && a.Subject == b.Subject && slices.Equal(a.Aliases, b.Aliases) && slices.Equal(a.Principals, b.Principals)
}

func (a Actor) goesBy(name string) bool {
	same := func(own string) bool { return strings.EqualFold(own, name) }
	return same(a.Name) || slices.ContainsFunc(a.Aliases, same)
}
