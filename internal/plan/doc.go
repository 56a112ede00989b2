// Package plan decides what an import does. A Table collects and validates changes,
// and Compare gives each row exactly one outcome against the stored items.
//
// Every way of writing goes through it, so the same checks hold for files, events,
// edits, retries, rollbacks and promotions. No message quotes a value. It does no
// I/O but through Stored and its Shelf, and takes no locks: the caller holds the namespaces, or
// only previews.
package plan
