package auth

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// Action is something that a grant allows in a namespace.
type Action string

// All but Audit include Read, because a diff shows stored values, and an auditor sees none. Write includes Propose.
const (
	Read    Action = "read"
	Propose Action = "propose"
	Write   Action = "write"
	Approve Action = "approve"
	Reveal  Action = "reveal"
	Audit   Action = "audit"
)

// Actions lists them all.
var Actions = []Action{Read, Propose, Write, Approve, Reveal, Audit}

// Principal is a person or a system, as the settings file describes it.
type Principal struct {
	Name string `yaml:"name" json:"name"`
	// Admin may do everything.
	Admin bool `yaml:"admin" json:"admin"`
	// Tokens are hashes made by `sluice token`. Listing two allows rotation.
	Tokens []string `yaml:"tokens" json:"-"`
	// ApolloSecrets say where the access keys of Apollo's clients are, as env:NAME or file:PATH.
	ApolloSecrets []string      `yaml:"apolloSecrets" json:"-"`
	Sources       []string      `yaml:"sources" json:"-"`
	Grants        []Grant       `yaml:"grants" json:"grants"`
	Exports       []ExportGrant `yaml:"exports" json:"exports"`
	// Claims select the callers from OpenID Connect who have this principal's grants. One selector is enough.
	Claims []Selector `yaml:"claims,omitempty" json:"-"`
	// Person names the holder, so that their other tokens and sign-ins are known to be the same person's.
	Person string `yaml:"person,omitempty" json:"-"`
	// Expires is when the principal loses its access. Zero is never.
	Expires time.Time `yaml:"expires,omitempty" json:"expires,omitzero" required:"false"`

	tenure *tenure
	// A caller from OpenID Connect is the sum of some parts, and acts under its own name.
	actor *model.Actor
	parts []*Principal
}

// Grant allows actions in the namespaces that fit both patterns.
type Grant struct {
	App   string   `yaml:"app" json:"app"`
	Env   string   `yaml:"env" json:"env"`
	Allow []Action `yaml:"allow" json:"allow"`
}

// ExportGrant allows the reports whose code fits a pattern.
type ExportGrant struct {
	Report string `yaml:"report" json:"report"`
	// Scope limits the rows to those where each named field has one of the values.
	Scope map[string][]string `yaml:"scope" json:"scope,omitempty"`
	// Reveal allows asking for masked fields unmasked.
	Reveal bool `yaml:"reveal" json:"reveal"`
}

// Can reports whether p may do action in a namespace.
func (p *Principal) Can(action Action, app, env string) bool {
	return p.has(action, func(g Grant) bool {
		return model.Match(strings.ToLower(g.App), app) && model.Match(strings.ToLower(g.Env), env)
	})
}

// CanSomewhere reports whether any grant allows action.
func (p *Principal) CanSomewhere(action Action) bool {
	return p.has(action, func(Grant) bool { return true })
}

// CanEverywhere reports whether p may do action in every namespace, present or future.
func (p *Principal) CanEverywhere(action Action) bool {
	return p.has(action, func(g Grant) bool { return g.App == "*" && g.Env == "*" })
}

// ReadableAmong returns a test for the namespaces that fit two patterns, and that p may read. An empty pattern fits all.
func (p *Principal) ReadableAmong(app, env string) func(model.Name) bool {
	chosen := model.Choice(app, env)
	return func(name model.Name) bool { return name.Fits(chosen) && p.Can(Read, name.App, name.Env) }
}

func (p *Principal) has(action Action, fits func(Grant) bool) bool {
	return p.Admin || slices.ContainsFunc(p.Grants, func(g Grant) bool {
		return g.allows(action) && fits(g)
	})
}

// Patterns returns the namespaces in which p may do action, as lower-case patterns.
func (p *Principal) Patterns(action Action) (patterns []model.Name) {
	if p.Admin {
		return []model.Name{{App: "*", Env: "*"}}
	}
	for _, g := range p.Grants {
		if g.allows(action) {
			patterns = append(patterns, model.Name{App: strings.ToLower(g.App), Env: strings.ToLower(g.Env)})
		}
	}
	return patterns
}

func (g Grant) allows(action Action) bool {
	if action == Read {
		return slices.ContainsFunc(g.Allow, func(a Action) bool { return a != Audit })
	}
	return slices.Contains(g.Allow, action) || (action == Propose && slices.Contains(g.Allow, Write))
}

// Export returns the first grant that fits a report.
func (p *Principal) Export(report string) (ExportGrant, bool) {
	if p.Admin {
		return ExportGrant{Report: "*", Reveal: true}, true
	}
	if p.parts != nil {
		return sumExports(p.parts, report)
	}
	for _, g := range p.Exports {
		if model.Match(g.Report, report) {
			return g, true
		}
	}
	return ExportGrant{}, false
}
