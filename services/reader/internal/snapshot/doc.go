// Package snapshot holds the items of published revisions in memory, and what changed between them.
//
// A revision never changes, so one load serves every request for it. One that does not fit in memory is
// read from the database in pages, behind the same methods. Values are in the clear: the caller decides who sees them.
package snapshot
