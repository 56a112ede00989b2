package api

import (
	"context"

	"github.com/agnivade/levenshtein"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
)

const (
	// A swap of two letters counts as two slips.
	maxSlips = 2
	// maxNamesCompared bounds the search for a near name.
	maxNamesCompared = 20_000
)

// newNamespaceWarning tells someone that their edit has made a namespace, which a misspelt name is the usual way to do.
func (r routes) newNamespaceWarning(ctx context.Context, p *auth.Principal, made model.Name) model.Message {
	warning := model.Say("new_namespace", "{namespace} is a new namespace", "namespace", made)
	// The edit has been published, so a failure here costs only the suggestion.
	all, _ := r.Store.Namespaces(ctx, model.Name{}, maxNamesCompared)
	nearest, least := "", maxSlips+1
	for _, ns := range all {
		slips := levenshtein.ComputeDistance(ns.String(), made.String())
		if slips > 0 && slips < least && p.Can(auth.Read, ns.App, ns.Env) {
			nearest, least = ns.String(), slips
		}
	}
	if nearest == "" {
		return warning
	}
	return model.Say("new_namespace.near", "{warning}; did you mean {nearest}? If so, `sluice retire` removes the new one",
		"warning", warning, "nearest", nearest)
}
