package exporter

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// The search for values that match nothing asks a source at most this often, and for this long.
const (
	maxDoubts  = 50
	doubtsTime = 10 * time.Second
)

// unmatched warns of the values of a finished job's lists that match no row.
func (j *job) unmatched(ctx context.Context) []model.Message {
	ctx, cancel := context.WithTimeout(ctx, doubtsTime)
	defer cancel()
	var values model.Sample
	doubts := j.unseen.Doubts()
	for _, doubt := range doubts[:min(len(doubts), maxDoubts)] {
		// The file is whole, so a failure costs only the warning.
		if n, err := j.sources.Count(ctx, j.label(), doubt.Plan, 1); err == nil && n == 0 {
			values.Add("%s=%s", doubt.Filter, model.Cut(doubt.Value, 64))
		}
	}
	if values.Count == 0 {
		return nil
	}
	return []model.Message{model.Say("unmatched_values", "no row has {values}; check the spelling", "values", values)}
}
