package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/sluice/sluice/internal/model"
)

// AdminName is the principal that the admin token signs in as.
const AdminName = "admin"

var (
	tokenHash     = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	principalName = regexp.MustCompile(`^[^\p{C}\p{Z}]{1,64}$`)
)

// NewToken returns a random token.
func NewToken() string { return "sluice_" + rand.Text() }

// Hash returns the form of a token that goes in the settings file. Tokens are
// random, so a fast hash is enough.
func Hash(token string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(token))) }

// Directory finds principals. It is safe for concurrent use.
type Directory struct {
	roster atomic.Pointer[roster]
	// lent is the hash of the token from LendAdmin.
	lent string
}

// roster is the principals of one version of the settings.
type roster struct {
	issuers                  []Issuer
	principals               []*Principal
	byName, byHash, bySource map[string]*Principal
}

// NewDirectory checks the principals and adds the admin, who has no token if adminToken is empty.
func NewDirectory(adminToken string, principals []Principal, issuers ...Issuer) (*Directory, error) {
	admin := &Principal{Name: AdminName, Admin: true, tenure: newTenure()}
	r := &roster{
		issuers: issuers,
		byName:  map[string]*Principal{AdminName: admin}, byHash: map[string]*Principal{}, bySource: map[string]*Principal{},
	}
	if adminToken != "" {
		r.byHash[Hash(adminToken)] = admin
	}
	d := &Directory{}
	d.roster.Store(r)
	faults := checkIssuers(issuers)
	for i, p := range principals {
		p.tenure = newTenure()
		for _, fault := range r.add(&p) {
			faults = append(faults, fmt.Errorf("principals[%d] (%s): %s", i, p.Name, fault))
		}
	}
	return d, errors.Join(faults...)
}

// EmptyDirectory returns one in which nobody has a token, until LendAdmin or Replace.
func EmptyDirectory() *Directory {
	d, _ := NewDirectory("", nil) // there is nothing to check
	return d
}

func (r *roster) add(p *Principal) (faults []string) {
	check := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	check(principalName.MatchString(p.Name), "name must be 1 to 64 characters with no spaces")
	check(r.byName[p.Name] == nil, "the name is taken; choose another")
	r.byName[p.Name] = p
	r.principals = append(r.principals, p)
	check(p.Person == "" || isWord(p.Person, maxName), "person must be an e-mail address or a user name, with no spaces")
	for i, selector := range p.Claims {
		err := selector.check(r.issuers)
		check(err == nil, "claims[%d] %v", i, err)
	}
	for i, hash := range p.Tokens {
		check(tokenHash.MatchString(hash),
			"tokens[%d] is not a hash; paste the sha256:... line that `sluice token` prints, never the token", i)
		check(r.byHash[hash] == nil, "tokens[%d] is used twice; give each principal its own", i)
		r.byHash[hash] = p
	}
	for _, source := range p.Sources {
		check(r.bySource[source] == nil, "source %q is listed twice; it can map to one principal only", source)
		r.bySource[source] = p
	}
	for i, g := range p.Grants {
		check(g.App != "" && g.Env != "" && len(g.Allow) > 0, `grants[%d] needs app, env and allow; write "*" for any app or env`, i)
		for _, a := range g.Allow {
			check(slices.Contains(Actions, a), "grants[%d] allows %q; use read, propose, write, approve, reveal or audit", i, a)
		}
	}
	for i, g := range p.Exports {
		check(g.Report != "", `exports[%d] needs a report; write "*" for any`, i)
		for field, values := range g.Scope {
			check(len(values) > 0, "exports[%d].scope.%s lists no values", i, field)
		}
	}
	return faults
}

// LendAdmin returns a new admin token that only this Directory knows. Call it before the Directory is shared.
func (d *Directory) LendAdmin() string {
	token, r := NewToken(), d.roster.Load()
	d.lent = Hash(token)
	r.byHash[d.lent] = r.byName[AdminName]
	return token
}

// HasTokens reports whether anyone can sign in.
func (d *Directory) HasTokens() bool {
	r := d.roster.Load()
	return len(r.byHash) > 0 || slices.ContainsFunc(r.principals, func(p *Principal) bool { return len(p.Claims) > 0 })
}

// ByToken returns the token's owner, or nil.
func (d *Directory) ByToken(token string) *Principal {
	return unlessExpired(d.roster.Load().byHash[Hash(token)])
}

// UnknownSource is what to say to an event for which BySource returns nil.
var UnknownSource = model.Say("unknown_source",
	"the event's source maps to no principal; add it to a principal's sources in the settings file")

// BySource returns the principal that an event source maps to, or nil.
func (d *Directory) BySource(source string) *Principal {
	return unlessExpired(d.roster.Load().bySource[source])
}

// All returns the principals of the settings, in their order, expired ones too. It leaves out the built-in admin.
func (d *Directory) All() []*Principal { return d.roster.Load().principals }

// ByName returns the principal of a name, or nil.
func (d *Directory) ByName(name string) *Principal {
	return unlessExpired(d.roster.Load().byName[name])
}

// ByActor returns whoever asked for stored work, with the grants that the settings give them today.
// One who has since been removed, or has expired, comes back with no grants.
func (d *Directory) ByActor(actor model.Actor) *Principal {
	r := d.roster.Load()
	if actor.Issuer != "" {
		return r.sum(actor)
	}
	if p := unlessExpired(r.byName[actor.Name]); p != nil {
		return p
	}
	return &Principal{Name: actor.Name, actor: &actor}
}

func unlessExpired(p *Principal) *Principal {
	if p == nil || p.expired() {
		return nil
	}
	return p
}
