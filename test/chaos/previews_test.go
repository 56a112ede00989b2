package chaos

import (
	"context"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// plan takes turns at the kinds of import that most senders never make. It leaves none of them under way.
func (a *actor) plan() bool {
	switch a.cycles.Load() % 5 {
	case 0:
		request := &history.Request{Rows: a.rows(source, 30), Preview: true}
		id, ok := a.upload(request)
		return ok && a.apply(id, request)
	case 1:
		id, ok := a.upload(&history.Request{Rows: append(a.rows(source, 25), a.rows(target, 25)...), Prune: true})
		return ok && a.settled(id) != ""
	case 2:
		return a.promote()
	case 3:
		return a.retry()
	}
	return a.restore()
}

// preview asks for one that has no idempotency key, so each try is a request of its own. Then it applies it.
func (a *actor) preview(request *history.Request, ask func(context.Context, *client.Client) (*events.Import, error)) bool {
	name := a.next()
	request.Preview = true
	a.ask(name, request)
	var imp *events.Import
	return a.attempt(func(ctx context.Context) bool {
		var err error
		imp, err = ask(ctx, a.client(token(a.name)).WithReason(name))
		request.Answer = answer(err)
		return err == nil
	}) && (imp.Kind == events.KindRetry || a.noteSeen(imp.ID, request)) && a.apply(imp.ID, request)
}

// noteSeen records the revisions that a preview has been made over.
func (a *actor) noteSeen(id string, request *history.Request) bool {
	return a.settled(id) != "" && a.persist(func(ctx context.Context) bool {
		imp, err := a.admin.GetImport(ctx, id, 0)
		if err == nil {
			request.Seen = map[string]int64{}
			for _, ns := range imp.Namespaces {
				request.Seen[ns.App+"/"+ns.Env] = ns.Revision
			}
		}
		return err == nil
	})
}

// apply publishes a preview, unless it has gone stale.
func (a *actor) apply(id string, request *history.Request) bool {
	for {
		if status := a.settled(id); status != events.Previewed || request.Apply == history.Refused {
			return status != ""
		}
		a.attempt(func(ctx context.Context) bool {
			_, err := a.client(token(a.name)).Apply(ctx, id)
			request.Apply = answer(err)
			return err == nil
		})
		if request.Apply == history.Unknown && !a.pause() {
			return false
		}
	}
}

func (a *actor) promote() bool {
	var items history.Items
	if !a.persist(func(ctx context.Context) bool { items = a.readNamespace(ctx, source); return items != nil }) {
		return false
	}
	request := &history.Request{}
	for key, value := range items {
		request.Rows = append(request.Rows, history.Row{Namespace: target, Key: key, Value: value})
	}
	app, from := split(source)
	_, to := split(target)
	return a.preview(request, func(ctx context.Context, api *client.Client) (*events.Import, error) {
		return api.Promote(ctx, events.Promotion{App: app, From: from, To: to})
	})
}

// retry publishes the valid rows of an import that has failed. It is forced, since others may have changed its keys meanwhile.
func (a *actor) retry() bool {
	rows := a.changes(target, a.Perm(keys)[:25]...)
	rows[0].Invalid = true
	id, ok := a.upload(&history.Request{Rows: rows})
	if !ok || a.settled(id) == "" {
		return false
	}
	return a.preview(&history.Request{Rows: rows, Partial: true}, func(ctx context.Context, api *client.Client) (*events.Import, error) {
		return api.Retry(ctx, id, client.FollowUp{Partial: true, DryRun: true, Force: true})
	})
}

func (a *actor) restore() bool {
	revision := max(a.known()[target]-1-a.Int64N(3), 1)
	app, env := split(target)
	request := &history.Request{Restores: map[string]int64{target: revision}}
	return a.preview(request, func(ctx context.Context, api *client.Client) (*events.Import, error) {
		return api.Restore(ctx, events.Restoration{App: app, Env: env, Revision: revision})
	})
}
