package model

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Name is a namespace's name.
type Name struct{ App, Env string }

func (n Name) String() string { return n.App + "/" + n.Env }

// Compare orders names as the database does.
func (n Name) Compare(other Name) int {
	return cmp.Or(strings.Compare(n.App, other.App), strings.Compare(n.Env, other.Env))
}

// Canonical returns an app or env as it is stored. Composing accents keeps two
// spellings of é from making two namespaces that look the same.
func Canonical(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }

// Namespace is a namespace at some revision. At revision 0 it has never been published.
type Namespace struct {
	Name
	ID, Revision int64
	Overlay      Overlay
}

// At returns the namespace at another revision.
func (n Namespace) At(revision int64) Namespace {
	n.Revision = revision
	return n
}

// BatchID names one batch of an import.
type BatchID struct {
	ImportID  string
	ImportSeq int64
	Number    int
}

// The widths of the columns that hold a namespace's name.
const (
	MaxAppBytes = 256
	MaxEnvBytes = 128
)

// Storable reports whether a name is short enough to be a namespace's.
func (n Name) Storable() bool {
	return len(n.App) <= MaxAppBytes && len(n.Env) <= MaxEnvBytes
}
