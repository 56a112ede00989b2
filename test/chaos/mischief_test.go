package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// lockedEnv always holds a secret, so the viewer is never served layers that have it. If it were served any, it
// would follow them, and the next import to give them a secret would rightly be refused.
const lockedEnv = "locked"

// pry is a reader with no other grant, who looks for a secret's value and then tries to write.
func (a *actor) pry() bool {
	api, app, env, name := a.client(token(a.name)), apps[1], envs[a.IntN(len(envs))], a.next()
	a.sent++
	ways := []func(context.Context) (any, error){
		func(ctx context.Context) (any, error) { return api.Namespace(ctx, app, env, client.Read{}) },
		func(ctx context.Context) (any, error) { return api.Namespace(ctx, app, env, client.Read{Reveal: true}) },
		func(ctx context.Context) (any, error) { return api.Resolved(ctx, app, env, lockedEnv) },
		func(ctx context.Context) (any, error) {
			return api.History(ctx, app, env, "k0.password", false, client.Paging{})
		},
		func(ctx context.Context) (any, error) { return api.Search(ctx, client.SearchQuery{Text: "password"}) },
		func(ctx context.Context) (any, error) {
			var file bytes.Buffer
			_, err := api.Export(ctx, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: events.FormatCSV}, &file)
			return file.String(), err
		},
	}
	return a.attempt(func(ctx context.Context) bool {
		shown, err := ways[a.IntN(len(ways))](ctx)
		text, _ := json.Marshal([]any{shown, err})
		a.watchFor("an answer to the viewer", text)

		_, err = api.Set(ctx, app, env, name, events.Edit{Value: name}, client.AnyVersion)
		if answer(err) == history.Refused {
			a.owe(events.AuditRecord{Principal: a.name, Action: "refusal", App: app, Env: env, Key: name})
		}
		return answer(err) != history.Unknown
	})
}

// hostileFiles are by format.
var hostileFiles = [][2]string{
	{"xlsx", "PK\x03\x04 and then nothing of a workbook"},
	{"csv", "app,env,key,value\nvandal,prod,k,\"never closed\n"},
	{"csv", "\xff\xfe\xfd\x00\x01"},
	{"json", strings.Repeat(`{"a":`, 20_000)},
	{"yaml", "a: &a [*a, *a]"},
	{"properties", "k=" + strings.Repeat("v", 200<<10)},
}

// vandalize sends a file that cannot be imported, and a message that is no event.
func (a *actor) vandalize() bool {
	if a.bus != nil {
		key, partition := history.GarbagePrefix+a.next(), a.IntN(partitions)
		if !a.persist(func(context.Context) bool { return a.bus.sendGarbage(key, partition) == nil }) {
			return false
		}
		a.record(func() { a.h.Garbage = append(a.h.Garbage, key) })
	}
	file := hostileFiles[a.IntN(len(hostileFiles))]
	id, ok := a.uploadFile(&history.Request{Hostile: true}, file[1], events.ImportOptions{Format: file[0], App: "vandal", Env: "prod"})
	return ok && a.settled(id) != ""
}
