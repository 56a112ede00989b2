// Package stacktest gives a test its own share of the local stack (test/stack): a database, a topic
// prefix, or whole servers that it may stop. Everything is removed when the test ends.
//
// A missing stack fails the test; it is never a reason to skip. The package imports nothing of Sluice's,
// so any package's tests can use it, and it neither migrates the database nor creates topics.
package stacktest
