package settings

import (
	"fmt"
	"time"
)

// Retention says how long finished work is kept. A zero age is for ever.
// docs/operations.md describes each field.
type Retention struct {
	// Interval is the time from the end of one pass to the start of the next.
	Interval time.Duration `yaml:"interval" env:"RETENTION_INTERVAL"`
	Previews time.Duration `yaml:"previews" env:"RETENTION_PREVIEWS"`
	// Files covers an import's upload, plan and ledger.
	Files   time.Duration `yaml:"files" env:"RETENTION_FILES"`
	Exports time.Duration `yaml:"exports" env:"RETENTION_EXPORTS"`
	// History covers the versions that later ones have replaced.
	History time.Duration `yaml:"history" env:"RETENTION_HISTORY"`
	// KeepRevisions is how many of a namespace's latest revisions can be rolled back, however old they are.
	KeepRevisions int `yaml:"keepRevisions" env:"RETENTION_KEEP_REVISIONS"`
	// Audit covers the audit log.
	Audit time.Duration `yaml:"audit" env:"RETENTION_AUDIT"`
}

func (r Retention) validate(check func(ok bool, message string)) {
	check(r.Interval >= time.Second, "retention.interval must be at least 1s, such as 1h")
	check(r.KeepRevisions >= 0, "retention.keepRevisions must not be negative")
	names := []string{"previews", "files", "exports", "history", "audit"}
	for i, age := range []time.Duration{r.Previews, r.Files, r.Exports, r.History, r.Audit} {
		// "6m" is more likely to mean months than minutes, and what is removed cannot be brought back.
		check(age == 0 || age >= time.Hour,
			fmt.Sprintf("retention.%s is %s; it must be at least 1h (30 days is 720h), or 0s to keep for ever", names[i], age))
	}
}
