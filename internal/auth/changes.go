package auth

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// Change is what one principal has gained and lost between two versions of the settings.
type Change struct {
	Name         string
	Gained, Lost []string
}

// Changes compares two versions of the principals, in name order.
func Changes(before, after []Principal) (changes []Change) {
	had, has := rightsByName(before), rightsByName(after)
	names := slices.AppendSeq(slices.Collect(maps.Keys(had)), maps.Keys(has))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		change := Change{name, without(has[name], had[name]), without(had[name], has[name])}
		if len(change.Gained)+len(change.Lost) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(right string) bool { return slices.Contains(some, right) })
}

func rightsByName(principals []Principal) map[string][]string {
	rights := map[string][]string{}
	for i := range principals {
		rights[principals[i].Name] = slices.Concat(principals[i].rights(), principals[i].WaysIn())
	}
	return rights
}

// rights words each thing that a principal may do.
func (p *Principal) rights() (rights []string) {
	if p.Admin {
		rights = append(rights, "admin")
	}
	for _, g := range p.Grants {
		for _, action := range g.Allow {
			rights = append(rights, fmt.Sprintf("%s %s/%s", action, g.App, g.Env))
		}
	}
	for _, g := range p.Exports {
		right := "export " + g.Report
		if len(g.Scope) > 0 {
			right += " within " + listed(g.Scope)
		}
		if rights = append(rights, right); g.Reveal {
			rights = append(rights, "unmasked "+right)
		}
	}
	if p.Person != "" {
		rights = append(rights, "person "+p.Person)
	}
	if !p.Expires.IsZero() {
		rights = append(rights, "expiry "+p.Expires.UTC().Format(time.RFC3339))
	}
	return rights
}

// hashShown is enough of a token's hash to find it in the settings.
const hashShown = len("sha256:") + 8

// WaysIn words each way in which a caller can act as the principal.
func (p *Principal) WaysIn() (ways []string) {
	for _, hash := range p.Tokens {
		ways = append(ways, "token "+model.Cut(hash, hashShown))
	}
	for _, selector := range p.Claims {
		ways = append(ways, fmt.Sprintf("sign-in at %s with %s", selector.Issuer, listed(selector.Claims)))
	}
	for _, source := range p.Sources {
		ways = append(ways, "source "+source)
	}
	for _, source := range p.ApolloSecrets {
		ways = append(ways, "Apollo key "+source)
	}
	return ways
}

func listed[Values ~[]string](byName map[string]Values) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		parts = append(parts, name+"="+strings.Join(byName[name], "|"))
	}
	return strings.Join(parts, " ")
}
