package reader

import (
	"context"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/store/followers"
)

const (
	// recordWithin bounds how long a follower's first read waits for its record.
	recordWithin = time.Second
	// recordAgainAfter is the pause after a record that failed.
	recordAgainAfter = time.Minute
)

type followerKey struct{ principal, view, spellings string }

// recordFollower makes sure that changes can know of a read's caller. A failure does not stop the read.
func (v *View) recordFollower(ctx context.Context, q Read) {
	s, key := v.service, followerKey{q.Principal.Name, v.name, strings.Join(q.Spellings, ",")}
	if due, _ := s.recorded.Get(key); v.Stale || time.Now().Before(due) {
		return
	}
	s.recorded.Add(key, time.Now().Add(recordAgainAfter))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordWithin)
	defer cancel()
	follower := followers.Follower{Actor: q.Principal.Actor(), Stack: q.Stack, Spellings: q.Spellings}
	if err := followers.Remember(ctx, s.Store, follower); err != nil {
		s.Log.Warn("a follower could not be recorded; a later read will try again", "principal", q.Principal.Name, "error", err)
		return
	}
	s.recorded.Add(key, time.Now().Add(followers.RenewEvery))
}
