// Package outcome reads what became of an import's rows: its changes, its errors and its fix-it workbook.
//
// It masks secrets as they are now, and not only as the plan knew them. Whether a caller may see the import at all is
// for its own caller to check.
package outcome

import (
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/store"
)

// Reader reads outcomes.
type Reader struct {
	Store *store.Store
	Plans batch.Plans
}

// Caller is whom an outcome is shown to.
type Caller struct {
	*auth.Principal
	Language catalog.Language
}
