package plan

import "github.com/sluice/sluice/internal/model"

// tally counts the keys that a warning is about, and remembers the first.
type tally struct {
	count int
	first string
}

func (k *tally) add(g *Group, key string) {
	k.count++
	if k.count == 1 {
		k.first = g.Namespace.String() + " " + key
	}
}

// Warn adds a warning.
func (t *Table) Warn(code, text string, params ...any) {
	t.Warnings = append(t.Warnings, model.Say(code, text, params...))
}

// warnOf adds a warning if there are any keys. Its text may use {count} and {first}.
func (t *Table) warnOf(keys tally, code, text string) {
	if keys.count > 0 {
		t.Warn(code, text, "count", keys.count, "first", keys.first)
	}
}
