// Package counter tells readers which revisions are published, at a cost to the database that does not
// grow with their number.
//
// Read is fresh: its answer comes from one statement that started after the call. Wait costs the database
// nothing until a counter moves. Events only say when to look, so a lost or forged one does no harm.
package counter
