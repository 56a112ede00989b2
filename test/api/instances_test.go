package api

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestInstancesShowWhoHasPickedAChangeUp(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "1")
	imp := r.Import(header+"shop,prod,a,2\n", options{})
	r.raw("reader", "GET /configs/shop/prod?after=2", "", events.HeaderInstance, "pod-1")
	r.raw("reader", "GET /configs/Shop/prod?after=1", "", events.HeaderInstance, "pod-2")
	r.raw("reader", "GET /configs/shop/prod?after=2", "")
	r.raw("writer", "GET /configs/shop/prod", "") // a plain read does not follow
	r.raw("stranger", "GET /configs/shop/prod?after=2", "", events.HeaderInstance, "refused")
	r.raw("reader", "GET /configs/shop/prod", "", events.HeaderInstance, "pod-3")

	reader := r.As("reader")
	list := func(q client.InstanceQuery) *events.NamespaceInstances {
		return must(reader.Instances(r.ctx, "Shop", "prod", q))(t)
	}
	wait.Until(t, "the instances are listed", func() bool { return len(list(client.InstanceQuery{}).Items) == 4 })
	first := list(client.InstanceQuery{Paging: client.Paging{Limit: 2}})
	require.Equal(t, [3]int{2, 3, 1}, [3]int{int(first.Revision), first.Current, first.Behind})
	require.Equal(t, "127.0.0.1", first.Items[0].Name)
	second := list(client.InstanceQuery{Paging: client.Paging{Limit: 2, Cursor: first.NextCursor}})
	require.Empty(t, second.NextCursor)
	late := events.Instance{Name: "pod-2", Principal: "reader", Client: "api", App: "shop", Envs: []string{"prod"}}
	require.Equal(t, events.NamespaceInstance{Instance: late, Revision: 1}, second.Items[0])

	behind := must(reader.ImportInstances(r.ctx, imp.ID, client.InstanceQuery{Behind: true}))(t)
	require.Equal(t, [2]int{3, 1}, [2]int{behind.PickedUp, behind.Behind})
	require.Equal(t, []events.ImportInstance{{Instance: late}}, behind.Items)
	r.raw("reader", "GET /configs/shop/prod?after=2", "", events.HeaderInstance, "pod-2")
	wait.Until(t, "all have the import", func() bool {
		return must(reader.ImportInstances(r.ctx, imp.ID, client.InstanceQuery{}))(t).Behind == 0
	})
}
