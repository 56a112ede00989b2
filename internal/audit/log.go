package audit

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
)

// A process remembers this many of the records that stand for their repeats, for this long,
// so that a fleet's reads cost the database nothing. Forgetting one costs only a statement.
const (
	remembered  = 100_000
	rememberFor = 24 * time.Hour
)

// Log writes to the audit log. It is safe for concurrent use.
type Log struct {
	store *store.Store
	log   *slog.Logger
	// written has when each Once was written.
	written  *lru.Cache[string, time.Time]
	writing  singleflight.Group
	refusals *refusals
}

// New returns the log of a store. log is told of the refusals that could not be recorded.
func New(db *store.Store, log *slog.Logger) *Log {
	written, _ := lru.New[string, time.Time](remembered) // it fails only for a size below 1
	return &Log{store: db, log: log, written: written, refusals: newRefusals()}
}

// Record writes a record, unless this process has written its Once already.
func (l *Log) Record(ctx context.Context, record model.AuditRecord) error {
	if record.Once == "" {
		return l.store.Audit(ctx, record)
	}
	if at, ok := l.written.Get(record.Once); ok && time.Since(at) < rememberFor {
		return nil
	}
	_, err, _ := l.writing.Do(record.Once, func() (any, error) {
		// Others are waiting for this write, so the first caller's leaving must not end it.
		err := l.store.Audit(context.WithoutCancel(ctx), record)
		if err == nil {
			l.written.Add(record.Once, time.Now())
		}
		return nil, err
	})
	return err
}

// RevealRead records that an actor is about to be shown the secrets of a revision, or with key
// set, that one secret. Reading the same again adds no record, since applications do so all day.
func (l *Log) RevealRead(ctx context.Context, actor model.Actor, ns model.Namespace, key string) error {
	detail := ""
	if ns.Overlay.Held != "" {
		detail = "rollouts=" + ns.Overlay.Held
	}
	return l.Record(ctx, model.AuditRecord{
		Actor: actor, Action: model.AuditReveal, Name: ns.Name, Revision: ns.Revision, Key: key, Detail: detail,
		Once: fmt.Sprintf("reveal\x00%s\x00%d\x00%d\x00%s%s", actor.Name, ns.ID, ns.Revision, key, detail),
	})
}

// Reveal records, for each namespace whose secrets a viewer is about to be shown, a copy of record.
func (l *Log) Reveal(ctx context.Context, viewer *secret.Viewer, record model.AuditRecord) error {
	var records []model.AuditRecord
	for _, name := range viewer.Revealed() {
		record.Action, record.Name = model.AuditReveal, name
		records = append(records, record)
	}
	return l.store.Audit(ctx, records...)
}
