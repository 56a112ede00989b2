// Package ingest accepts imports, validates them, takes their namespaces, plans
// them and sends their batches. It also serves the routes of imports and edits.
//
// An accepted import is in the database before anyone is told so, and any ingest
// process can carry it on. No transaction is open while it parses or sends. It
// never publishes an import: that is the applier's job.
package ingest
