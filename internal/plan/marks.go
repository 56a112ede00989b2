package plan

// Marks are what is known about a row beside its fields.
type Marks uint32

// The marks.
const (
	// Same marks an update that will change nothing, which its author may not be told until it is published.
	Same Marks = 1 << iota
	// NewlySecret marks a secret that replaces a public version.
	NewlySecret
	// Copied and KeepsValue are those of the row's change.
	Copied
	KeepsValue
	// FormGiven, PositionGiven and OfList are those of its change too. A row that is ranked has its position given once it is.
	FormGiven
	PositionGiven
	OfList
	ranked
	founds
	// SecretBeneath marks a row whose key is a secret in a lower layer. It is set before the row is compared.
	SecretBeneath
	// SecretKept marks a row that leaves a secret's value as it is, where saying so tests nobody's guess.
	SecretKept
	typedMask
	madePublic
	publicCredential
	overruledByPattern
	overruledForWantOfReveal
	secretStill
	secretByLayer
	secretByName
	secretByValue
	onlyGuess
	onlyLineEnds
	clearsDescription
)

// Has reports whether a mark is set.
func (m Marks) Has(mark Marks) bool { return m&mark != 0 }

// AddIf sets a mark if a condition holds.
func (m *Marks) AddIf(condition bool, mark Marks) {
	if condition {
		*m |= mark
	}
}
