// Package reader serves the routes that read configuration. It needs only the
// database, writes nothing, and never shows a revision that has not been published.
package reader
