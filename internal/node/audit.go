package node

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// recordSettings adds to the audit log the parts of the settings that differ from those last recorded.
func (w *wiring) recordSettings(ctx context.Context) error {
	for _, part := range slices.Sorted(maps.Keys(w.audited)) {
		if err := w.audit.Settings(ctx, part, w.audited[part]); err != nil {
			return fmt.Errorf("record the %s in the audit log: %w; `sluice doctor` may name the fix", part, err)
		}
	}
	return nil
}
