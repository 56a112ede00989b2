package nacos

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// A client says the MD5 of what it has, which is empty for nothing, and is told the data ids whose content has another.

const (
	// maxListened bounds the data ids of one poll or connection.
	maxListened = 1000
	maxVerdicts = 50_000
	// verdictLasts is how soon a listener's reveal and its following are looked at again.
	verdictLasts = 10 * time.Minute
	// outagePause is how long a listener waits to look again while the database is down.
	outagePause = 2 * time.Second
)

var errTooManyListened = model.Refuse(events.CodeTooLarge, "too_many_data_ids",
	"one client may listen to at most 1,000 data ids; share them out among several")

// listened is a data id, and the hash of what a client has of it.
type listened struct {
	config
	MD5 string `json:"md5"`
}

// verdictKey is a principal's read of one revision. A principal whose access changes is another.
type verdictKey struct {
	principal *auth.Principal
	from      model.Namespace
	kind      string
	era       uint64
}

// verdict is the hash that such a read gives, unless it is refused.
type verdict struct {
	md5     string
	refused bool
	until   time.Time
}

// listening is one caller's wait for some data ids.
type listening struct {
	*Adapter
	reader.Caller
	have   []listened
	ids    []layers.DataID
	stacks []layers.Stack
	// saw is told of each sight that has been compared, and whether it gives what the caller has.
	saw func(sight reader.Sight, isCurrent bool)
	// stirs, unless it is nil, says of a sight that saw must be told of it, although no hash has changed.
	stirs func(reader.Sight) bool
}

// listen leaves out the data ids that the caller may not ask for. Getting one is refused, but refusing to listen
// would leave a client's others unwatched.
func (a *Adapter) listen(c reader.Caller, all []listened) (l listening, refusal error) {
	l = listening{Adapter: a, Caller: c, saw: func(sight reader.Sight, isCurrent bool) {
		if isCurrent {
			a.runs(c, sight.FromChosen()[0])
		}
	}}
	for _, have := range all {
		id := have.id()
		q := reader.Read{Caller: c, Stack: id.Stack()}
		if err := q.CheckApp(); err != nil {
			refusal = httpapi.Audited(err, model.AuditRecord{Name: q.Name()})
		} else {
			l.have, l.ids, l.stacks = append(l.have, have), append(l.ids, id), append(l.stacks, q.Stack)
		}
	}
	if l.have != nil {
		return l, nil
	}
	return l, refusal
}

// await returns the data ids that have changed, with their new hashes, as soon as there are any or wait has passed.
func (l listening) await(ctx context.Context, wait time.Duration) ([]listened, error) {
	for deadline := time.Now().Add(wait); ; wait = time.Until(deadline) {
		v, err := l.reader.Watch(ctx, l.Caller, l.stacks, wait, l.mayHaveChanged)
		if err != nil {
			return nil, err
		}
		sights, stale := v.Sights(), v.Stale
		v.Remember()
		v.Close()
		var changed []listened
		// A hash does not say which of two is later, and a stale answer must not take a client back.
		if stale {
			loop.Sleep(ctx, min(outagePause, time.Until(deadline)), l.Stopping.Done())
		} else if changed, err = l.compare(ctx, sights); err != nil {
			return nil, err
		}
		if over := time.Until(deadline) <= 0 || l.Stopping.Err() != nil; over || changed != nil {
			return changed, nil
		}
	}
}

func (l listening) keyOf(at int, from model.Namespace) verdictKey {
	return verdictKey{l.Principal, from, l.ids[at].Type, l.reader.Era()}
}

func (l listening) recall(at int, sight reader.Sight) (_ verdict, known bool) {
	v, _ := l.verdicts.Get(l.keyOf(at, sight.FromChosen()[0]))
	return v, time.Now().Before(v.until)
}

func (l listening) mayHaveChanged(sights []reader.Sight) bool {
	for at, sight := range sights {
		if v, known := l.recall(at, sight); !known || (!v.refused && v.md5 != l.have[at].MD5) || (l.stirs != nil && l.stirs(sight)) {
			return true
		}
	}
	return false
}

func (l listening) compare(ctx context.Context, sights []reader.Sight) (changed []listened, err error) {
	for at, sight := range sights {
		v, known := l.recall(at, sight)
		if !known {
			if v, err = l.judge(ctx, at, sight); err != nil {
				return nil, err
			}
		}
		have := l.have[at]
		if !v.refused && v.md5 != have.MD5 {
			changed = append(changed, listened{config: have.config, MD5: v.md5})
		}
		l.saw(sight, !v.refused && v.md5 == have.MD5)
	}
	return changed, nil
}

// judge reads a data id, and remembers how that went.
func (l listening) judge(ctx context.Context, at int, sight reader.Sight) (verdict, error) {
	d, err := l.load(ctx, l.Caller, l.ids[at], false)
	v := verdict{md5: d.md5, until: time.Now().Add(verdictLasts)}
	switch refusal, _ := errors.AsType[*model.Refusal](err); {
	case refusal != nil && refusal.Code != events.CodeTooMany:
		_ = l.api.Refuse(ctx, l.Principal, "nacosListen", err) // it is recorded, and the client hears of it when it gets the data id
		v.refused, d.from = true, sight.FromChosen()[0]
	case err != nil:
		return v, err
	case d.stale:
		return v, model.ErrUnavailable
	}
	l.verdicts.Add(l.keyOf(at, d.from), v)
	return v, nil
}
