package api

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// slow makes an import of a few hundred rows hold its namespaces until it is cancelled.
func slow(s *settings.Settings) { s.Import.BatchRows, s.Applier.RowsPerSecond = 1, 5 }

// holding starts an import under the slow settings, and returns it once it has staged something.
func (r *rig) holding(app string) *events.Import {
	imp := must(r.Admin.Import(r.ctx, upload(header+manyRows(app, 2000, "x"), options{})))(r.t)
	seq := must(r.Store.Import(r.ctx, imp.ID))(r.t).Seq
	wait.Until(r.t, "a batch is staged", func() bool { return len(must(r.Store.Accounted(r.ctx, seq, 0))(r.t)) > 0 })
	return imp
}

func TestAnUnchangedFileWritesAndAnnouncesNothing(t *testing.T) {
	r := start(t)
	changes := follow[events.ConfigChanged](r, bus.ConfigChanged)
	file := header + manyRows("shop", 1200, "x")
	first, second := r.Import(file, options{}), r.Import(file, options{})
	require.Equal(t, events.Counts{Total: 1200, Added: 1200}, first.Counts)
	require.Equal(t, events.Counts{Total: 1200, Unchanged: 1200}, second.Counts)
	require.Equal(t, []events.NamespaceRef{{App: "shop", Env: "prod", Revision: 1}}, second.Namespaces)

	marker := r.set("shop", "prod", "marker", "1")
	seen := changes.await(2)
	require.Equal(t, []string{first.ID, marker.ImportID}, []string{seen[0].data.ImportID, seen[1].data.ImportID})
	require.False(t, seen[0].data.ChangesIncluded, "1,200 changes are too many")
	require.True(t, seen[1].data.ChangesIncluded)
}

func TestThreeBadRowsInFiveThousand(t *testing.T) {
	r := start(t)
	lines := strings.SplitAfter(header+manyRows("shop", 5000, "x"), "\n")
	for _, row := range []int{2, 2500, 5001} {
		lines[row-1] = fmt.Sprintf("shop,prod,long.%d,%s\n", row, strings.Repeat("v", 128<<10+1))
	}
	atomic := r.Import(strings.Join(lines, ""), options{})
	require.Equal(t, events.Failed, atomic.Status)
	require.Equal(t, events.Counts{Total: 5000, NotApplied: 4997, Failed: 3}, atomic.Counts)
	require.Equal(t, []string{"2 too_long", "2500 too_long", "5001 too_long"}, codes(atomic))
	require.Nil(t, r.values("shop", "prod"))

	partial := r.Import(strings.Join(lines, ""), options{Partial: true})
	require.Equal(t, events.Partial, partial.Status)
	require.Equal(t, events.Counts{Total: 5000, Added: 4997, Failed: 3}, partial.Counts)
	require.Len(t, r.values("shop", "prod"), 4997)
}

func TestTheLargestValuesCrossTheBus(t *testing.T) {
	r := start(t)
	file, want := header, map[string]string{}
	for i := range 12 {
		want[fmt.Sprint(i)] = strings.Repeat(fmt.Sprint(i%10, "'\\配 x"), 128<<10/8)
		file += fmt.Sprintf("shop,prod,%d,%s\n", i, want[fmt.Sprint(i)])
	}
	require.Equal(t, events.Success, r.Import(file, options{}).Status)
	require.True(t, assert.ObjectsAreEqual(want, r.values("shop", "prod")))
}

func TestImportsOfTheSameKeysPublishOneAfterAnother(t *testing.T) {
	r := start(t)
	var senders sync.WaitGroup
	for i, token := range []string{nodetest.AdminToken, "writer", nodetest.AdminToken, "writer"} {
		senders.Go(func() {
			imp, err := r.As(token).Import(r.ctx, upload(header+manyRows("shop", 1500, fmt.Sprint(i)), options{}))
			if assert.NoError(t, err) {
				imp, err = r.Admin.Await(r.ctx, imp.ID, nil)
			}
			if assert.NoError(t, err) {
				assert.Equal(t, 1500, imp.Counts.Changed())
			}
		})
	}
	senders.Wait()
	for revision := int64(1); revision <= 4; revision++ {
		writers := map[string]int{}
		for _, item := range must(r.Admin.Namespace(r.ctx, "shop", "prod", client.Read{Revision: revision}))(t).Items {
			writers[item.ImportID+*item.Value]++
		}
		require.Len(t, writers, 1)
	}
}

func TestAHeldNamespaceRefusesEditsQueuesImportsAndIsFreedByCancel(t *testing.T) {
	r := start(t, slow, func(s *settings.Settings) { s.Limits.Queued = 2 })
	holder := r.holding("shop")
	_, err := r.Admin.Set(r.ctx, "shop", "prod", "a", events.Edit{}, client.AnyVersion)
	require.Equal(t, events.CodeHeld, client.Code(err))
	require.ErrorContains(t, err, "sluice cancel "+holder.ID)
	r.set("shop", "staging", "a", "free")

	waiter := must(r.Admin.Import(r.ctx, upload(header+"shop,prod,a,1\n", options{})))(t)
	wait.Until(t, "it waits", func() bool { return must(r.Admin.GetImport(r.ctx, waiter.ID, 0))(t).BlockedBy == holder.ID })
	_, err = r.Admin.Import(r.ctx, upload(header+"shop,prod,b,1\n", options{}))
	require.Equal(t, events.CodeTooMany, client.Code(err))

	cancelled := r.settle(r.Admin.Cancel(r.ctx, holder.ID))
	require.Equal(t, events.Cancelled, cancelled.Status)
	require.Equal(t, events.Counts{Total: 2000, NotApplied: 2000}, cancelled.Counts)
	require.Equal(t, events.Success, r.settle(waiter, nil).Status)
	require.Equal(t, map[string]string{"a": "1"}, r.values("shop", "prod"))
	require.Equal(t, 2000, r.settle(r.Admin.Retry(r.ctx, holder.ID, client.FollowUp{DryRun: true})).Counts.Added)
}

func TestAnIdempotencyKeyBelongsToOneRequestOfOnePrincipal(t *testing.T) {
	r := start(t)
	send := func(token, value string) (*events.Import, error) {
		u := upload(header+"shop,prod,a,"+value+"\n", options{})
		u.IdempotencyKey = "nightly"
		return r.As(token).Import(r.ctx, u)
	}
	first := r.settle(send("writer", "1"))
	require.Equal(t, first.ID, r.settle(send("writer", "1")).ID)
	_, err := send("writer", "2")
	require.Equal(t, events.CodeKeyReused, client.Code(err))
	require.NotEqual(t, first.ID, r.settle(send(nodetest.AdminToken, "1")).ID)
}

func TestARequestThatCouldBeMisreadIsRefused(t *testing.T) {
	r := start(t)
	part := func(name, content string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + content + "\r\n"
	}
	file := part("file", header+"shop,prod,a,1\n")
	for route, body := range map[string]string{
		"POST /imports?dryrun=true":              file + "--b--\r\n",
		"POST /imports?dryRun":                   file + "--b--\r\n",
		"POST /imports?dryRun=false&dryRun=true": file + "--b--\r\n",
		"POST /imports?app=shop;dryRun=true":     file + "--b--\r\n",
		"POST /imports?partial=true":             file + part("dryRun", "true") + "--b--\r\n",
		"POST /imports":                          file, // cut short
		"PUT /configs/shop/prod/items/a//b":      `{"value":"1"}`,
	} {
		status, answer := r.raw("writer", route, body, "Content-Type", "multipart/form-data; boundary=b")
		require.Equal(t, http.StatusBadRequest, status, route)
		require.Contains(t, answer, `"code":40001`, route)
	}
	for _, body := range []string{`{}`, `{"value":null}`, `{"value":1.10}`, `{"value":"1","secrett":true}`, "{\"value\":\"\xc4\xe3\xba\xc3\"}", `{"value":"hunter2`} {
		status, answer := r.raw("writer", "PUT /configs/shop/prod/items/a", body)
		require.Equal(t, http.StatusBadRequest, status, body)
		require.NotContains(t, answer, "hunter2")
	}
	require.Empty(t, must(r.Admin.Imports(r.ctx, client.ImportQuery{}))(t).Items)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestOversizedBodiesGet413(t *testing.T) {
	r := start(t)
	_, err := r.Admin.Import(r.ctx, client.Upload{Content: zeros{}, Size: 257 << 20})
	require.Equal(t, events.CodeTooLarge, client.Code(err), err)
	status, _ := r.raw("writer", "PUT /configs/shop/prod/items/a", `{"value":"`+strings.Repeat("x", 1<<20)+`"}`)
	require.Equal(t, http.StatusRequestEntityTooLarge, status)
}
