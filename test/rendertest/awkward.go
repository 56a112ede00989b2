// Package rendertest makes configuration that is hard to write down.
package rendertest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sluice/sluice/pkg/events"
)

var pieces = []string{
	"", " ", "\t", "\n", "\r\n", "\f", `\`, `\n`, `\u0041`, `'`, `"`, "`echo x`", "$HOME", "${a}", "$(echo x)", "#", "!", "=", ": ", "- ",
	"~", "*", "&a", "<<", "%", ";", "{", "[0]", "no", "null", "010", "1e3", "2025-01-31",
	"é", "连接池", "😀", "\u0085", "\u2028", "\ufeff", "\x1b",
}

// Awkward returns the same few hundred items each time, in key order and as a map.
func Awkward() (items []events.ResolvedItem, values map[string]string) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func() string {
		var joined strings.Builder
		for range 1 + random.IntN(5) {
			joined.WriteString(pieces[random.IntN(len(pieces))])
		}
		return joined.String()
	}
	values = map[string]string{strings.Repeat("long key ", 20): strings.Repeat("long  value ", 200)}
	for _, piece := range pieces[1:] {
		values[piece] = piece
	}
	for i := range 400 {
		values[fmt.Sprint(text(), i)] = text()
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, events.ResolvedItem{Key: key, Value: values[key]})
	}
	return items, values
}
