// Package plan decides what an import does. A Table collects and validates rows,
// Compare gives each exactly one outcome against the store, and Write stores the
// changes as batches, with the failed rows after them.
//
// Every way of writing goes through it, so the same checks hold for files, events,
// edits, retries, rollbacks and promotions. No message quotes a value. It takes no
// locks: the caller holds the namespaces, or only previews.
package plan
