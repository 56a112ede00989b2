package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Facts are what is known about a value that is about to be shown. Any of them makes it a secret.
type Facts struct {
	// Flagged is true if its own version, or its planned row, is marked secret.
	Flagged bool
	// OtherSide is true if it is shown as one side of a change whose other side is flagged.
	OtherSide bool
	// KeyNow is true if its key is a secret at the published revision. A key that was made
	// secret is hidden in its past too, since the value is often the same.
	KeyNow bool
}

// Secret reports whether the value is one that only the reveal grant shows.
func (f Facts) Secret() bool { return f.Flagged || f.OtherSide || f.KeyNow }

// Viewer decides what one request is shown, and remembers where it was shown a secret.
// The zero value is the public, who is shown none. It is not safe for concurrent use.
type Viewer struct {
	// revealer is nil unless the request asked for secrets.
	revealer *auth.Principal
	revealed map[model.Name]bool
}

// ViewerFor returns the viewer of a principal's request, which may ask for secrets or not.
func ViewerFor(p *auth.Principal, asksToReveal bool) *Viewer {
	if !asksToReveal {
		return &Viewer{}
	}
	return &Viewer{revealer: p, revealed: map[model.Name]bool{}}
}

// Reveals reports whether the viewer is shown the secrets of a namespace.
func (v *Viewer) Reveals(name model.Name) bool {
	return v.revealer != nil && (v.revealed[name] || v.revealer.Can(auth.Reveal, name.App, name.Env))
}

// Hides reports whether a value must be kept from the viewer. Ask only about a value that will otherwise be shown.
func (v *Viewer) Hides(name model.Name, facts Facts) bool {
	if !facts.Secret() {
		return false
	}
	if !v.Reveals(name) {
		return true
	}
	v.revealed[name] = true
	return false
}

// Revealed lists the namespaces of which Hides has let a secret through. They must
// be in the audit log before the values leave.
func (v *Viewer) Revealed() []model.Name {
	return slices.SortedFunc(maps.Keys(v.revealed), model.Name.Compare)
}

// ChangeOf says what a change from one value to another does to a secret.
func ChangeOf(before, after string) events.SecretChange {
	switch {
	case before == after:
		return events.SecretKept
	case strings.TrimSpace(after) == "":
		return events.SecretEmptied
	}
	return events.SecretReplaced
}
