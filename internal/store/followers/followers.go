// Package followers remembers which principals read which stacks as applications, so that a change can know whom it
// would cut off, and a refresh whom to address.
package followers

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

const (
	// Lifetime is how long a principal counts as following what it has read.
	Lifetime = 30 * 24 * time.Hour
	// RenewEvery is how often a process records again a follower that keeps reading.
	RenewEvery = 24 * time.Hour

	maxPerPrincipal = 10_000
	maxStackBytes   = 4096
)

// Follower is a principal, and a stack that it reads.
type Follower struct {
	Actor model.Actor
	Stack layers.Stack
	// Spellings are the names by which a Spring application may hear its refreshes, where the stack's one app does not
	// tell. They are kept past the Lifetime, since such an application reads again only when it is refreshed.
	Spellings []string
}

// expired tests a row.
var expired = fmt.Sprintf("seen_at < {now} - %d", (Lifetime + RenewEvery).Milliseconds())

// Remember records that a follower has just read. It passes over a new one whose principal has too many.
func Remember(ctx context.Context, s *store.Store, f Follower) error {
	stack, principal := db.JSONText(f.Stack), f.Actor.Name
	if len(stack) > maxStackBytes {
		return nil
	}
	var spellings any
	if f.Spellings != nil {
		spellings = db.JSONText(f.Spellings)
	}
	id := db.Digest(stack, db.JSONText(f.Spellings))[:32]
	forgettable := "spellings IS NULL AND " + expired
	var others, old int
	err := s.DB.Row(ctx, "SELECT COUNT(*), COALESCE(SUM("+forgettable+"), 0) FROM followers WHERE principal = ? AND id <> ?",
		principal, id).Scan(&others, &old)
	if err == nil && old > 0 {
		err = s.DB.Exec(ctx, "DELETE FROM followers WHERE principal = ? AND "+forgettable, principal)
	}
	if err != nil || others-old >= maxPerPrincipal {
		return err
	}
	return s.DB.Exec(ctx, "REPLACE INTO followers (principal, id, actor, stack, spellings, seen_at) VALUES (?, ?, ?, ?, ?, {now})",
		principal, id, db.ActorText(f.Actor), stack, spellings)
}

// Recent lists the followers that have read within the Lifetime, in the order of their principals.
func Recent(ctx context.Context, s *store.Store) ([]Follower, error) {
	return list(ctx, s, "NOT ("+expired+")")
}

// Spelt lists the followers that have Spellings.
func Spelt(ctx context.Context, s *store.Store) ([]Follower, error) {
	return list(ctx, s, "spellings IS NOT NULL")
}

func list(ctx context.Context, s *store.Store, condition string) ([]Follower, error) {
	fields := func(f *Follower) []any {
		return []any{&f.Actor.Name, db.JSON(&f.Actor), db.JSON(&f.Stack), db.JSON(&f.Spellings)}
	}
	return db.List(ctx, s.DB.Conn, fields,
		"SELECT principal, actor, stack, spellings FROM followers WHERE "+condition+" ORDER BY principal, id")
}
