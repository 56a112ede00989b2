package plan

import "github.com/sluice/sluice/pkg/events"

// Outcome is what becomes of a row.
type Outcome uint8

// The outcomes. A row is Undecided until it is compared with the store.
const (
	Undecided Outcome = iota
	Added
	Updated
	Deleted
	Pruned
	Unchanged
	Skipped
	Failed
)

func (o Outcome) String() string {
	return [...]string{"undecided", "added", "updated", "deleted", "pruned", "unchanged", "skipped", "failed"}[o]
}

// Writes reports whether a row with this outcome writes a version.
func (o Outcome) Writes() bool { return o >= Added && o <= Pruned }

// Count adds one row with this outcome to c.
func (o Outcome) Count(c *events.Counts) { o.add(1, c) }

func (o Outcome) add(rows int, c *events.Counts) {
	counters := [...]*int{
		Undecided: &c.NotApplied, Added: &c.Added, Updated: &c.Updated, Deleted: &c.Deleted,
		Pruned: &c.Pruned, Unchanged: &c.Unchanged, Skipped: &c.Skipped, Failed: &c.Failed,
	}
	*counters[o] += rows
	if o != Pruned {
		c.Total += rows
	}
}
