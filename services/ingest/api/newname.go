package api

import (
	"context"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
)

// newNamespaceWarning tells someone that their edit has made a namespace, which a misspelt name is the usual way to do.
func (r routes) newNamespaceWarning(ctx context.Context, p *auth.Principal, made model.Name) model.Message {
	warning := model.Say("new_namespace", "{namespace} is a new namespace", "namespace", made)
	nearest := r.Store.Nearest(ctx, made.String(), func(name model.Name) string {
		if !p.Can(auth.Read, name.App, name.Env) {
			return ""
		}
		return name.String()
	})
	if nearest == "" {
		return warning
	}
	return model.Say("new_namespace.near", "{warning}; did you mean {nearest}? If so, `sluice retire` removes the new one",
		"warning", warning, "nearest", nearest)
}
