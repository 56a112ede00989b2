// Package reader answers reads of configuration, from snapshots that all callers share, and wakes those who watch.
//
// It never shows a revision that has not been published. A read that starts after a publish sees it, unless
// the database is out of reach, and then the answer says that it is stale. It writes nothing but audit records and followers.
//
// It knows no protocol. Each is an adapter in a package beneath, which turns a request into a Read, calls Resolve
// or Watch, and gives Send a Reply. The reader checks the grants, records the reveals and bounds the work.
package reader
