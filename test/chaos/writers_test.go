package chaos

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// keys is how many keys a namespace can have.
const keys = 60

// canary starts the value of a secret, once nothing may show or store it.
const canary = "CANARY-"

// next names the actor's next request.
func (a *actor) next() string { return fmt.Sprintf("%s-%d", a.name, a.sent+1) }

// ask records a request, before it is sent.
func (a *actor) ask(name string, request *history.Request) {
	a.sent++
	request.Sender, request.Order, request.Answer = a.name, a.sent, history.Unknown
	a.record(func() { a.h.Requests[name] = request })
}

// answer says what an error tells of a call. A 5xx tells nothing.
func answer(err error) history.Answer {
	switch {
	case err == nil:
		return history.Accepted
	case client.Code(err)/10000 == 4:
		return history.Refused
	}
	return history.Unknown
}

// draft makes an import of up to most keys in each of some of an app's namespaces.
func (a *actor) draft(app string, least, most int) *history.Request {
	request := &history.Request{Partial: a.IntN(3) == 0, Callback: a.IntN(3) == 0}
	for _, env := range a.Perm(len(envs))[:1+a.IntN(len(envs))] {
		request.Rows = append(request.Rows, a.rows(app+"/"+envs[env], least+a.IntN(most-least+1))...)
	}
	if a.IntN(6) == 0 {
		request.Rows[a.IntN(len(request.Rows))].Invalid = true
	}
	return request
}

// rows sets or deletes some keys of a namespace. In one app, a tenth of the keys are secrets.
func (a *actor) rows(ns string, count int) (rows []history.Row) {
	for _, key := range a.Perm(keys)[:count] {
		row := history.Row{Namespace: ns, Key: fmt.Sprint("k", key), Value: a.next()}
		if app, _ := split(ns); app == apps[1] && key%10 == 0 {
			row.Key, row.Value = row.Key+".password", canary+row.Value
		}
		switch a.IntN(8) {
		case 0:
			row.Value = ""
		case 1:
			row.Value = "usual" // often unchanged
		}
		rows = append(rows, row)
	}
	return rows
}

// changes sets some keys of a namespace to a value that they have never had.
func (a *actor) changes(ns string, keys ...int) (rows []history.Row) {
	for _, key := range keys {
		rows = append(rows, history.Row{Namespace: ns, Key: fmt.Sprint("k", key), Value: a.next()})
	}
	return rows
}

func action(row history.Row) string {
	switch {
	case row.Invalid:
		return "frobnicate"
	case row.Value == "":
		return events.ActionDelete
	}
	return events.ActionSet
}

func (a *actor) options(request *history.Request) events.ImportOptions {
	options := events.ImportOptions{Partial: request.Partial, Prune: request.Prune, DryRun: request.Preview, Release: request.Release}
	if request.Callback {
		options.CallbackURL = a.callbacks.URL
	}
	return options
}

func (a *actor) upload(request *history.Request) (id string, ok bool) {
	records := [][]string{{"app", "env", "key", "value", "action"}}
	for _, row := range request.Rows {
		app, env := split(row.Namespace)
		records = append(records, []string{app, env, row.Key, row.Value, action(row)})
	}
	var file strings.Builder
	assert.NoError(a.t, csv.NewWriter(&file).WriteAll(records))
	return a.uploadFile(request, file.String(), a.options(request))
}

// uploadFile sends a file under one idempotency key until it is accepted.
func (a *actor) uploadFile(request *history.Request, file string, options events.ImportOptions) (id string, ok bool) {
	name, api := a.next(), a.client(token(a.name))
	a.ask(name, request)
	fileName := name
	if options.Format == "file" { // its name is its key
		fileName, options.Reason = request.Rows[0].Key, name
	}
	ok = a.persist(func(ctx context.Context) bool {
		imp, err := api.Import(ctx, client.Upload{Name: fileName, Content: strings.NewReader(file), Options: options, IdempotencyKey: name})
		if err == nil {
			id, request.Answer = imp.ID, history.Accepted
		}
		return err == nil || (options.At != "" && client.Code(err) == events.CodeInvalid) // its time has passed meanwhile
	})
	return id, ok
}

// settled returns an import's final status, or nothing if the traffic stops first.
func (a *actor) settled(id string) (status events.Status) {
	a.persist(func(ctx context.Context) bool {
		imp, err := a.admin.GetImport(ctx, id, callTimeout/2)
		if err != nil || !imp.Status.Settled() {
			return false
		}
		if status = imp.Status; history.Published(status) {
			for _, ns := range imp.Namespaces {
				a.learn(ns.App+"/"+ns.Env, ns.Revision)
			}
		}
		return true
	})
	return status
}

// uploadSeveral does not wait between its uploads, so Sluice has to keep them in order.
func (a *actor) uploadSeveral(app string) bool {
	first, ok := a.upload(a.draft(app, 10, 40))
	if !ok {
		return false
	}
	second, ok := a.upload(a.draft(app, 2, 8))
	return ok && a.settled(first) != "" && a.settled(second) != ""
}

// uploadAndUndo cancels an import while it is being staged, or rolls it back afterwards.
func (a *actor) uploadAndUndo(app string) bool {
	request, cancel := a.draft(app, 30, keys), a.IntN(3) > 0
	id, ok := a.upload(request)
	if !ok {
		return false
	}
	if cancel {
		return a.cancel(id, request) && a.settled(id) != ""
	}
	if status := a.settled(id); !history.Published(status) {
		return status != ""
	}
	// A rollback has no idempotency key, so it is asked for once.
	rollback := &history.Request{Undoes: id}
	a.ask(history.RollbackName(id), rollback)
	ok = a.attempt(func(ctx context.Context) bool {
		imp, err := a.admin.Rollback(ctx, id, client.FollowUp{Force: true})
		if rollback.Answer = answer(err); err == nil {
			id = imp.ID
		}
		return err == nil
	})
	// Without an answer it may be accepted at any time, so it has no place in the sender's order.
	rollback.Sender = history.RollbackName(rollback.Undoes)
	return ok && a.settled(id) != ""
}

// cancel waits for an import's first batch, so that there is something to sweep.
func (a *actor) cancel(id string, request *history.Request) bool {
	return a.persist(func(ctx context.Context) bool {
		const early = "SELECT phase <> 'done' AND NOT EXISTS (SELECT 1 FROM ledger WHERE import_seq = seq) FROM imports WHERE id = ?"
		for wait := true; wait; {
			if a.db.QueryRowContext(ctx, early, id).Scan(&wait) != nil || wait && !loop.Sleep(ctx, 15*time.Millisecond, nil) {
				return false
			}
		}
		_, err := a.admin.Cancel(ctx, id)
		if request.Cancel != history.Unknown || err == nil {
			request.Cancel = answer(err)
		}
		return answer(err) != history.Unknown
	})
}

// send asks for an import by event.
func (a *actor) send(request *history.Request) (name string, ok bool) {
	name = a.next()
	data := events.ImportRequested{ImportOptions: a.options(request)}
	for _, row := range request.Rows {
		app, env := split(row.Namespace)
		data.Items = append(data.Items, events.RequestedItem{App: app, Env: env, Key: row.Key, Value: row.Value, Action: action(row)})
	}
	a.ask(name, request)
	ok = a.persist(func(ctx context.Context) bool {
		return a.bus.send(ctx, events.TopicImportRequested, a.name, name, data) == nil
	})
	if ok {
		request.Answer = history.Accepted
	}
	return name, ok
}

// sendSeveral sends an event of several batches and then a smaller one, and waits for their completions.
func (a *actor) sendSeveral(app string) bool {
	first, ok := a.send(a.draft(app, 2, 25))
	if !ok {
		return false
	}
	second, ok := a.send(a.draft(app, 2, 6))
	return ok && a.completion(first) && a.completion(second)
}

// trickle sends events that are small enough to be published at once, and to share a commit.
func (a *actor) trickle() bool {
	var last string
	for range 4 {
		request := &history.Request{Rows: a.rows(quiet, 1), Callback: a.IntN(4) == 0}
		if a.IntN(3) == 0 {
			request.Rows = append(request.Rows, a.rows(shared()[1+a.IntN(len(shared())-1)], 2)...)
		}
		var ok bool
		if last, ok = a.send(request); !ok {
			return false
		}
	}
	return a.completion(last)
}

func (a *actor) completion(eventID string) bool {
	return a.persist(func(context.Context) (done bool) {
		a.record(func() { done = a.completed[eventID] })
		return done
	})
}

func (a *actor) edit() bool {
	ns, key := quiet, fmt.Sprint("k", a.IntN(keys))
	if all := shared(); a.IntN(2) == 0 {
		ns = all[a.IntN(len(all))]
	}
	return a.set(ns, key)
}

// set sets one key to the request's own name. The checker knows it by that, in a release that keeps no reason.
// An edit is never repeated.
func (a *actor) set(ns, key string) bool {
	name := a.next()
	request := &history.Request{Rows: []history.Row{{Namespace: ns, Key: key, Value: name}}}
	a.ask(name, request)
	request.Sender = name // like a rollback, it has no place in an order
	return a.attempt(func(ctx context.Context) bool {
		app, env := split(ns)
		item, err := a.admin.WithReason(name).Set(ctx, app, env, key, events.Edit{Value: name}, client.AnyVersion)
		if request.Answer = answer(err); err == nil {
			a.learn(ns, item.Version)
		}
		return request.Answer != history.Unknown
	})
}
