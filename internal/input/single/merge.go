package single

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/flat"
)

// merge lets later documents win. A list wins whole, as it does when Spring binds one.
func merge(documents []flat.Document) []flat.Entry {
	if len(documents) == 1 {
		return documents[0].Entries
	}
	winner := map[string]int{}
	for i, document := range documents {
		for _, entry := range document.Entries {
			winner[listOf(entry.Key)] = i
		}
	}
	var entries []flat.Entry
	for i, document := range documents {
		lost := func(entry flat.Entry) bool { return winner[listOf(entry.Key)] != i }
		entries = append(entries, slices.DeleteFunc(document.Entries, lost)...)
	}
	return entries
}

// listOf returns hosts for hosts[0].port, and the key itself if it is in no list.
func listOf(key string) string {
	for start := 0; ; {
		open := strings.IndexByte(key[start:], '[')
		if open < 0 {
			return key
		}
		start += open + 1
		if rest := strings.TrimLeft(key[start:], "0123456789"); rest != key[start:] && strings.HasPrefix(rest, "]") {
			return key[:start-1]
		}
	}
}
