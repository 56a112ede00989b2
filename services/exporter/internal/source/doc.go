// Package source reads a plan's rows from its databases, a page at a time.
//
// An export is one statement, so it sees one snapshot; its lookups see the data as
// each page is read. A cursor has a connection to itself. Lookups and counts have a
// pool each, so that neither a busy connection nor a pool full of cursors can block
// them. A stream that is cut is an error, never an early end.
//
// A failure that no retry can cure is a *model.Refusal.
package source
