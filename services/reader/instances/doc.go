// Package instances knows which running applications follow which namespaces, and at which revisions.
//
// A read tells a Tracker, in memory. The Tracker saves only what has changed, in batches, and
// one heartbeat keeps all that it has saved alive. So any process can list every instance,
// and instances that merely wait cost the database nothing.
//
// The lists are for people to look at. They trail by about a second, they believe what callers
// say of themselves, and they leave out the instances that a full Tracker had no room for.
package instances
