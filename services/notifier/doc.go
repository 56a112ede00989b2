// Package notifier sends the outbox to the bus, and posts callbacks.
//
// An event leaves only after its commit, and its row goes only after the broker's
// acknowledgement, so every event is sent at least once. A namespace's next revision
// is sent only after the broker took the last. After a crash an event, even an older
// one, may be sent again under the same id. Callbacks never hold the bus up.
//
// An event that the bus will never take is sent in a reduced form, or else held. It then holds
// up only what must follow it: its namespace's later revisions, and their imports' completions.
//
// With a SpringBus, an import's revisions are followed by one refresh of each app that they
// reach. Nothing waits for a refresh.
package notifier
