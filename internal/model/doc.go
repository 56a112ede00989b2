// Package model holds the ideas that every layer shares: names, items, changes,
// actors and faults. It imports nothing else of Sluice's.
//
// Nothing here is a stored or a sent form, so any of it may change. Package batch
// and package events have the forms that may not.
package model
