package model

// Actor is whoever asked for something to be done. Work that runs later carries its Actor with it.
type Actor struct {
	// Name is what records show as the operator.
	Name string
}
