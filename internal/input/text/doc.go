// Package text reads CSV and TSV files, in UTF-8 or the encoding that it is told.
// It streams, and holds at most one row.
package text
