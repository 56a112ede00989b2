// Package bus carries messages between Sluice's services: through Kafka in production, and through
// Watermill's GoChannel when everything runs in one process.
//
// On Kafka it promises that:
//   - Publish returns nil only once every in-sync replica has every message;
//   - a group gets each message at least once, in order within a partition and one at a time;
//   - a message is passed over only when it is acknowledged, its transaction was aborted, or the broker no longer has it;
//   - it recovers by itself when brokers, connections or topics go and come back.
//
// It does not promise exactly once: a failed Publish may have happened, a retried one may repeat, and a
// crash replays about a second of acknowledged messages. A handler that ignores its context for more than
// a few seconds of a rebalance can overlap with the partition's next owner. So handlers must be idempotent,
// and fence in the database.
//
// The in-memory bus stores nothing, and groups mean nothing. A message for one of Sluice's own readers waits for
// it to subscribe. Any other message with no subscriber is dropped.
package bus
