package model

// Staged is an item on its way into a namespace. Its Version is the next revision.
type Staged struct {
	NamespaceID int64
	Item
	// Replaces is the key's version before this one, or 0. It is stored because MySQL can find
	// it only by reading the key's history, which for a report of every change is quadratic.
	Replaces int64
	// NewlySecret is true of a secret that replaces a public version.
	NewlySecret bool
}
