package batch

import "github.com/sluice/sluice/internal/plan"

// maxBytes keeps a batch well under Kafka's default message limit.
const maxBytes = 512 << 10

// cutter splits rows into runs of at most maxRows rows and, unless one row is larger, maxBytes.
type cutter struct {
	maxRows int
	runs    [][]plan.PlacedRow
	// bytes is the size of the last run.
	bytes int
}

func (c *cutter) add(row plan.PlacedRow) {
	var run []plan.PlacedRow
	if len(c.runs) > 0 {
		run = c.runs[len(c.runs)-1]
	}
	size := rowBytes(row.Row)
	if run == nil || row.Namespace != run[len(run)-1].Namespace {
		size += 32 + len(row.Namespace.App) + len(row.Namespace.Env)
	}
	if run == nil || len(run) == c.maxRows || c.bytes+size > maxBytes {
		c.runs, c.bytes = append(c.runs, nil), 0
	}
	last := len(c.runs) - 1
	c.runs[last], c.bytes = append(c.runs[last], row), c.bytes+size
}

// rowBytes is about what a row takes before compression.
func rowBytes(r *plan.Row) int {
	size := 64 + len(r.Key) + len(r.Value) + len(r.Description) + len(r.Sheet)
	if r.Extra == nil {
		return size
	}
	size += len(r.Extra.DependsOn) + len(r.Extra.Position)
	for i := range r.Extra.Faults {
		size += r.Extra.Faults[i].TextBytes()
	}
	if written := r.Extra.AsWritten; written != nil {
		size += len(written.Name.App) + len(written.Name.Env) + len(r.Key) + len(r.Description) + written.Spelling.TextBytes()
	}
	return size
}

// grouped copies a run's rows into a group for each namespace.
func grouped(run []plan.PlacedRow) (groups []plan.Group) {
	rows := make([]plan.Row, len(run))
	for i, row := range run {
		if i == 0 || row.Namespace != run[i-1].Namespace {
			groups = append(groups, plan.Group{Namespace: *row.Namespace, Rows: rows[i:i]})
		}
		last := &groups[len(groups)-1]
		last.Rows = append(last.Rows, *row.Row)
	}
	return groups
}
