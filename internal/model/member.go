package model

// Member is one of an import's namespaces, at the revision that the import builds on.
type Member struct {
	Namespace
	// Named is false for a namespace that rows only depend on.
	Named bool
	// Published is true if the import wrote the next revision.
	Published bool
}

// Standing is where an import stands, beyond its own record.
type Standing struct {
	// Named are the first of the namespaces that its rows name.
	Named []Member
	// NamedCount is how many there are in all.
	NamedCount int
	// BlockedBy is the id of the import that it waits for, if any.
	BlockedBy string
	// Accounted counts its batches in the ledger, while it is staged or swept.
	Accounted int
}

// Named returns the namespaces that an import's rows name.
func Named(members []Member) (namespaces []Namespace) {
	for _, m := range members {
		if m.Named {
			namespaces = append(namespaces, m.Namespace)
		}
	}
	return namespaces
}
