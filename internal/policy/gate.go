package policy

import (
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
)

// Policy is the part of the settings that judges writes.
type Policy struct {
	Rules      Rules
	SecretKeys secret.Patterns
	Protect    Protection
}

// Gate is what stands between an operator and publishing in some namespaces.
type Gate struct {
	// Protected are the namespaces that need approval, and Approvals is the most that one of them needs.
	Protected []model.Namespace
	Approvals int
	// Barred are the others in which the operator may not publish.
	Barred []model.Name
	// Open is true if there is one where the operator may publish alone.
	Open bool
}

// Gate judges an operator's writing to some namespaces.
func (p Policy) Gate(operator *auth.Principal, namespaces []model.Namespace, includes layers.Includes) (g Gate) {
	names := make([]model.Name, len(namespaces))
	for i, ns := range namespaces {
		names[i] = ns.Name
	}
	for i, reach := range includes.ReachOfEach(names) {
		switch ns, needs := namespaces[i], p.Protect.Needs(reach); {
		case needs > 0 && operator.Can(auth.Propose, ns.App, ns.Env):
			g.Protected = append(g.Protected, ns)
			g.Approvals = max(g.Approvals, needs)
		case operator.Can(auth.Write, ns.App, ns.Env):
			g.Open = true
		default:
			g.Barred = append(g.Barred, ns.Name)
		}
	}
	return g
}

// Clear reports whether the operator may publish in all the namespaces alone.
func (g Gate) Clear() bool { return len(g.Protected)+len(g.Barred) == 0 }

// Admits reports whether p has the approve grant on every protected namespace.
func (g Gate) Admits(p *auth.Principal) bool {
	return !slices.ContainsFunc(g.Protected, func(ns model.Namespace) bool { return !p.Can(auth.Approve, ns.App, ns.Env) })
}
