// Package model holds the ideas that every layer shares: names, items, changes, imports,
// actors, messages and refusals. Of Sluice's packages it imports only events, for its enumerations.
//
// A type with JSON tags is stored in that form, so its fields may be added to but not renamed.
package model
