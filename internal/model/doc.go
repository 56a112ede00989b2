// Package model holds the ideas that every layer shares: names, items, changes,
// actors and faults. It imports nothing else of Sluice's.
//
// Apart from Actor and Message, nothing here is a stored or a sent form. Package batch
// and package events have those forms.
package model
