// Package table writes pages of typed cells as CSV, xlsx or PDF.
//
// A cell is written whole or the export fails with advice: nothing is cut, rounded
// or left blank, and no cell becomes a formula. CSV and xlsx take constant memory.
// A PDF is built in memory, so its size is limited.
//
// A failure that no retry can cure is an *events.Error.
package table
