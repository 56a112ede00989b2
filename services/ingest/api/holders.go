package api

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func (r routes) getAccess(ctx context.Context, call *httpapi.Call, in *httpapi.NamespacePath) (*httpapi.Body[events.Access], error) {
	name := in.Name()
	if err := call.Need(auth.Audit, name); err != nil {
		return nil, err
	}
	includes, err := r.Store.Includes(ctx)
	access := events.Access{App: name.App, Env: name.Env, Approvals: r.Policy().Protect.Needs(includes.Reach(name))}
	for _, p := range slices.Concat([]*auth.Principal{r.Principals.ByName(auth.AdminName)}, r.Principals.All()) {
		holder := holderOf(p, name, includes.Beneath(name))
		if !p.Outdated() && len(holder.Allow)+len(holder.WritesBeneath) > 0 {
			access.Principals = append(access.Principals, holder)
		}
	}
	return httpapi.Reply(access, err)
}

func holderOf(p *auth.Principal, name model.Name, beneath []model.Name) events.Holder {
	holder := events.Holder{Name: p.Name, Admin: p.Admin, Allow: []string{}, WaysIn: p.WaysIn(), Person: p.Person, Expires: p.Expires}
	for _, action := range auth.Actions {
		if p.Can(action, name.App, name.Env) {
			holder.Allow = append(holder.Allow, string(action))
		}
	}
	for _, layer := range beneath {
		if p.Can(auth.Write, layer.App, layer.Env) {
			holder.WritesBeneath = append(holder.WritesBeneath, layer.String())
		}
	}
	return holder
}

func (r routes) getReach(ctx context.Context, call *httpapi.Call, in *httpapi.NamespacePath) (*httpapi.Body[events.Reach], error) {
	name := in.Name()
	if err := call.Need(auth.Read, name); err != nil {
		return nil, err
	}
	includes, err := r.Store.Includes(ctx)
	reach := includes.Reach(name)
	return httpapi.Reply(events.Reach{
		Approvals: r.Policy().Protect.Needs(reach),
		EveryApp:  reach.Shared, IncludedBy: len(reach.Apps) - 1, EveryEnv: reach.EveryEnv(),
	}, err)
}
