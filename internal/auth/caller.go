package auth

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// maxName is the room for an operator in the database.
const maxName = 256

var word = regexp.MustCompile(`^[^\p{C}\p{Z}]+$`)

func isWord(text string, maxBytes int) bool { return len(text) <= maxBytes && word.MatchString(text) }

// personClaims name the person behind a token: the one who signed in, or the one who started a job of GitLab's or GitHub's.
var personClaims = []string{"email", "preferred_username", "nickname", "upn", "user_email", "user_login", "actor"}

// ByClaims returns the caller of a token that has been verified, with the grants of all the principals that its claims select.
func (d *Directory) ByClaims(issuer string, claims Claims) *Principal {
	r := d.roster.Load()
	actor := model.Actor{Name: r.nameOf(issuer, claims), Issuer: issuer, Subject: claims.first("sub")}
	for _, name := range personClaims {
		if alias := claims.first(name); isWord(alias, maxName) && !slices.Contains(actor.Aliases, alias) {
			actor.Aliases = append(actor.Aliases, alias)
		}
	}
	// At many providers, anyone can give any address.
	if verifiedEmail(claims) == "" {
		claims = maps.Clone(claims)
		delete(claims, "email")
	}
	actor.Claims = claims
	return r.sum(actor)
}

func verifiedEmail(claims Claims) string {
	email := claims.first("email")
	if !slices.Contains([]string{"true", "1"}, claims.emailVerdict()) || !strings.Contains(email, "@") || !isWord(email, maxName) {
		return ""
	}
	return email
}

// nameOf gives a caller a name that nobody else can have, because a name owns its imports and exports. Only a
// verified address from the first issuer stands alone. Any other name has a space, which no principal's has.
func (r *roster) nameOf(issuer string, claims Claims) string {
	email, subject := verifiedEmail(claims), claims.first("sub")
	if email != "" && len(r.issuers) > 0 && issuer == r.issuers[0].URL && !r.actsAs(email) {
		return email
	}
	at := strings.TrimPrefix(issuer, "https://")
	name := fmt.Sprintf("%s (%s)", subject, at)
	if email != "" {
		name = fmt.Sprintf("%s (%s)", email, at)
	} else if label := labelOf(claims); label != "" {
		name = fmt.Sprintf("%s (%s at %s)", label, subject, at)
	}
	if len(name) > maxName || !isWord(subject, maxName) {
		return fmt.Sprintf("sha256:%x (%s)", sha256.Sum256([]byte(subject)), at)
	}
	return name
}

// labelOf returns something that a reader would know the caller by, though it proves nothing.
func labelOf(claims Claims) string {
	for _, name := range []string{"email", "preferred_username"} {
		if label := claims.first(name); isWord(label, 64) {
			return label
		}
	}
	return ""
}

// actsAs reports whether a principal makes records under a name.
func (r *roster) actsAs(name string) bool {
	return slices.ContainsFunc(r.principals, func(p *Principal) bool {
		return len(p.Tokens)+len(p.Sources)+len(p.ApolloSecrets) > 0 && strings.EqualFold(p.Name, name)
	})
}

// sum adds up the principals that an actor's claims select. Of the claims, it keeps those that selected one.
func (r *roster) sum(actor model.Actor) *Principal {
	claims := actor.Claims
	actor.Claims, actor.Principals, actor.Aliases = Claims{}, nil, slices.Clone(actor.Aliases)
	sum := &Principal{Name: actor.Name, actor: &actor}
	for _, p := range r.principals {
		if p.expired() || !p.selects(claims, &actor) {
			continue
		}
		actor.Principals = append(actor.Principals, p.Name)
		if p.Person != "" && !slices.Contains(actor.Aliases, p.Person) {
			actor.Aliases = append(actor.Aliases, p.Person)
		}
		sum.parts = append(sum.parts, p)
		sum.Admin = sum.Admin || p.Admin
		sum.Grants = append(sum.Grants, p.Grants...)
		sum.Exports = append(sum.Exports, p.Exports...)
		sum.EndBy(p.Expires)
	}
	return sum
}

// selects reports whether claims select p, and notes in actor the values that do.
func (p *Principal) selects(claims Claims, actor *model.Actor) (selected bool) {
	for _, selector := range p.Claims {
		for name, values := range selector.match(actor.Issuer, claims) {
			selected = true
			if !slices.Contains(actor.Claims[name], values[0]) {
				actor.Claims[name] = append(actor.Claims[name], values[0])
			}
		}
	}
	return selected
}

// EndBy brings a caller's Expires forward to a time, unless that is zero. It is only for the result of ByClaims.
func (p *Principal) EndBy(t time.Time) {
	if !t.IsZero() && (p.Expires.IsZero() || t.Before(p.Expires)) {
		p.Expires = t
	}
}

func (p *Principal) expired() bool { return !p.Expires.IsZero() && !time.Now().Before(p.Expires) }

// Actor returns p as the one who asks for some work.
func (p *Principal) Actor() model.Actor {
	switch {
	case p.actor != nil:
		return *p.actor
	case p.Person != "":
		return model.Actor{Name: p.Name, Aliases: []string{p.Person}}
	default:
		return model.Actor{Name: p.Name}
	}
}
