// Package reader serves the routes that read configuration, from snapshots that all requests share.
//
// It never shows a revision that has not been published. A read that starts after a publish sees it, unless
// the database is out of reach, and then the answer says that it is stale. It writes nothing but audit records.
//
// Resolve, Await and Send are all that another protocol needs, and know nothing of huma.
package reader
