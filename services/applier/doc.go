// Package applier stages batches in short transactions, and then publishes or
// sweeps their imports. Afterwards it brings the heads up to date, which keep reads fast.
//
// A batch may arrive twice, late or out of order, and is staged at most once. Only
// an error that is about the rows fails a batch; anything else is left for
// redelivery. Publishing and sweeping need only the database, so they go on while
// the bus is down. It does not notice lost batches: ingest sends those again.
package applier
