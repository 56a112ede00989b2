package httpapi

import (
	"fmt"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// The inputs and answers that the routes which read configuration share with those which write it.

// ItemRoute is the path of one item.
const ItemRoute = "/configs/{app}/{env}/items/{key...}"

// NamespacePath names a namespace in a route.
type NamespacePath struct {
	App string `path:"app"`
	Env string `path:"env"`
}

// Name returns the namespace's canonical name.
func (p NamespacePath) Name() model.Name {
	return model.Name{App: model.Canonical(p.App), Env: model.Canonical(p.Env)}
}

// ItemPath names an item in a route.
type ItemPath struct {
	NamespacePath
	Key string `path:"key" doc:"May hold /, written plainly or as %2F"`
}

// RevealQuery asks for secret values.
type RevealQuery struct {
	Reveal bool `query:"reveal" doc:"Show secrets; needs the reveal grant"`
}

// Action is the grant that the read needs.
func (q RevealQuery) Action() auth.Action {
	if q.Reveal {
		return auth.Reveal
	}
	return auth.Read
}

// Viewer decides which values the caller is shown.
func (q RevealQuery) Viewer(call *Call) *secret.Viewer {
	return secret.ViewerFor(call.Principal, q.Reveal)
}

// ItemReply is one item, with its version as the ETag.
type ItemReply struct {
	ETag string `header:"ETag"`
	Body events.Item
}

// ReplyItem wraps an item.
func ReplyItem(item events.Item) *ItemReply {
	return &ItemReply{fmt.Sprintf(`"%d"`, item.Version), item}
}

// ValueBytes is how much of a page some items' values take. An item may be nil.
func ValueBytes(items ...*events.Item) (bytes int) {
	for _, item := range items {
		if item != nil && item.Value != nil {
			bytes += len(*item.Value)
		}
	}
	return bytes
}
