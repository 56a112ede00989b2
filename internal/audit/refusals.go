package audit

import (
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sluice/sluice/internal/model"
)

const (
	// RefusalsPerMinute is how many different refusals of one principal a process records in a minute.
	RefusalsPerMinute = 60
	// refusalWait is the longest that a refusal waits for its record.
	refusalWait       = 2 * time.Second
	refusalDetail     = 500 // characters
	refusedPrincipals = 10_000
)

// Refused records that a known principal was refused. It returns nothing, because the answer is a refusal
// either way. Repeats and floods never reach the database.
func (l *Log) Refused(ctx context.Context, record model.AuditRecord) {
	record.Action = model.AuditRefusal
	record.Detail = fmt.Sprintf("%.*s", refusalDetail, record.Detail)
	admitted, ok := l.refusals.admit(record, time.Now())
	if !ok {
		return
	}
	// Hanging up must not be a way to leave no record.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refusalWait)
	defer cancel()
	if err := l.store.Audit(ctx, admitted); err != nil {
		l.refusals.forget(record)
		l.log.Error("a refusal is missing from the audit log", "principal", admitted.Actor.Name, "detail", admitted.Detail, "error", err)
	}
}

// refusals decides which refusals get a record.
type refusals struct {
	mu      sync.Mutex
	minutes *lru.Cache[string, *minute]
}

// minute starts with a principal's first refusal since the last one ended.
type minute struct {
	start  time.Time
	writes int
	seen   map[string]bool
}

func newRefusals() *refusals {
	minutes, _ := lru.New[string, *minute](refusedPrincipals) // it fails only for a size below 1
	return &refusals{minutes: minutes}
}

// identity is the same for a refusal and its repeats. It is short, whatever the request named.
func identity(r model.AuditRecord) string {
	return fmt.Sprintf("%.64q %.32q %.255q %.36q %s", r.Name.App, r.Name.Env, r.Key, r.Ref, r.Detail)
}

// admit returns the record to write, if any: the one given or, at the bound, one that says that more are left out.
func (r *refusals) admit(record model.AuditRecord, now time.Time) (model.AuditRecord, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, found := r.minutes.Get(record.Actor.Name)
	if !found || now.Sub(m.start) >= time.Minute {
		m = &minute{start: now, seen: map[string]bool{}}
		r.minutes.Add(record.Actor.Name, m)
	}
	id := identity(record)
	if m.seen[id] || m.writes > RefusalsPerMinute {
		return record, false
	}
	m.seen[id] = true
	m.writes++
	if m.writes > RefusalsPerMinute {
		detail := fmt.Sprintf("more than %d different refusals in a minute; the rest of that minute's are not recorded", RefusalsPerMinute)
		return model.AuditRecord{Actor: record.Actor, Action: record.Action, Detail: detail}, true
	}
	return record, true
}

// forget lets a repeat try again to write a record. The failed write still counts towards the bound.
func (r *refusals) forget(record model.AuditRecord) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m, found := r.minutes.Peek(record.Actor.Name); found {
		delete(m.seen, identity(record))
	}
}

// Unwritable records that an import was stopped for want of a write grant on a namespace that exists.
func (l *Log) Unwritable(ctx context.Context, imp *model.Import, name model.Name) {
	l.Refused(ctx, model.AuditRecord{Actor: imp.Actor, Ref: imp.ID, Name: name, Detail: "import: the operator has no write grant"})
}
