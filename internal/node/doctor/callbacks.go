package doctor

import (
	"context"

	"github.com/sluice/sluice/internal/callback"
)

// callbacks warns of a weak signing key. Otherwise it adds no finding.
func (in Installation) callbacks(ctx context.Context) []Finding {
	return check(ctx, "callbacks", func(_ context.Context, n *notes) {
		if fault := in.Settings.Callbacks.WeakKey(); fault != "" {
			n.add(Warning, callback.KeyAdvice, "%s", fault)
		}
	})
}
