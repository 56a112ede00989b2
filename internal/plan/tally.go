package plan

import "fmt"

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

// warnOf adds a warning if there are any keys. Its format takes how many there are, and the first.
func (t *Table) warnOf(keys tally, format string) {
	if keys.count > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf(format, keys.count, keys.first))
	}
}
