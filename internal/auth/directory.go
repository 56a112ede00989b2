package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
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

// Directory finds principals.
type Directory struct {
	byName, byHash, bySource map[string]*Principal
}

// NewDirectory checks the principals and adds the admin, who has no token if adminToken is empty.
func NewDirectory(adminToken string, principals []Principal) (*Directory, error) {
	admin := &Principal{Name: AdminName, Admin: true}
	d := &Directory{map[string]*Principal{AdminName: admin}, map[string]*Principal{}, map[string]*Principal{}}
	if adminToken != "" {
		d.byHash[Hash(adminToken)] = admin
	}
	var faults []error
	for i := range principals {
		for _, fault := range d.add(&principals[i]) {
			faults = append(faults, fmt.Errorf("principals[%d] (%s): %s", i, principals[i].Name, fault))
		}
	}
	return d, errors.Join(faults...)
}

func (d *Directory) add(p *Principal) (faults []string) {
	check := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	check(principalName.MatchString(p.Name), "name must be 1 to 64 characters with no spaces")
	check(d.byName[p.Name] == nil, "the name is taken; choose another")
	d.byName[p.Name] = p
	for i, hash := range p.Tokens {
		check(tokenHash.MatchString(hash),
			"tokens[%d] is not a hash; paste the sha256:... line that `sluice token` prints, never the token", i)
		check(d.byHash[hash] == nil, "tokens[%d] is used twice; give each principal its own", i)
		d.byHash[hash] = p
	}
	for _, source := range p.Sources {
		check(d.bySource[source] == nil, "source %q is listed twice; it can map to one principal only", source)
		d.bySource[source] = p
	}
	for i, g := range p.Grants {
		check(g.App != "" && g.Env != "" && len(g.Allow) > 0, `grants[%d] needs app, env and allow; write "*" for any app or env`, i)
		for _, a := range g.Allow {
			check(a == Read || a == Write || a == Reveal || a == Audit, "grants[%d] allows %q; use read, write, reveal or audit", i, a)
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
	token := NewToken()
	d.byHash[Hash(token)] = d.byName[AdminName]
	return token
}

// HasTokens reports whether anyone can sign in.
func (d *Directory) HasTokens() bool { return len(d.byHash) > 0 }

// ByToken returns the token's owner, or nil.
func (d *Directory) ByToken(token string) *Principal { return d.byHash[Hash(token)] }

// BySource returns the principal that an event source maps to, or nil.
func (d *Directory) BySource(source string) *Principal { return d.bySource[source] }

// ByName returns the principal on record for stored work. One that has since
// been removed from the settings comes back with no grants.
func (d *Directory) ByName(name string) *Principal {
	if p := d.byName[name]; p != nil {
		return p
	}
	return &Principal{Name: name}
}
