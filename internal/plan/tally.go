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
func (t *Table) Warn(code, format string, args ...any) {
	t.Warnings = append(t.Warnings, model.Say(code, format, args...))
}

// warnOf adds a warning if there are any keys. Its format takes how many there are, and the first.
func (t *Table) warnOf(keys tally, code, format string) {
	if keys.count > 0 {
		t.Warn(code, format, keys.count, keys.first)
	}
}
