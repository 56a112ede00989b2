//go:build !crashpoints

package crash

// At marks a crash point.
func At(string) {}
