package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
)

// actorColumn reads an actor over the name that the operator column gave. It is NULL where the name says it all.
type actorColumn struct{ actor *model.Actor }

func (c actorColumn) Scan(value any) error {
	if value == nil {
		return nil
	}
	return jsonColumn{c.actor}.Scan(value)
}

func actorText(a model.Actor) any {
	if a.Issuer == "" && len(a.Aliases) == 0 {
		return nil
	}
	return jsonText(a)
}

// setActor makes an actor the operator of a guarded import.
func (t *tx) setActor(ctx context.Context, seq int64, a model.Actor) error {
	return t.exec(ctx, "UPDATE imports SET operator = ?, actor = ? WHERE seq = ?", a.Name, actorText(a), seq)
}
