package node

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// audited are the parts of the settings that a process acts on, by their names in the audit log.
type audited map[string]any

// recordSettings adds to the audit log the parts of the settings that differ from those last recorded.
func (w *wiring) recordSettings(ctx context.Context, parts audited) error {
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		if err := w.audit.Settings(ctx, part, parts[part]); err != nil {
			return fmt.Errorf("record the %s in the audit log: %w; `sluice doctor` may name the fix", part, err)
		}
	}
	return nil
}
