// Package store keeps imports and item versions, and publishes. The packages beneath it have the rest of Sluice's SQL.
//
// Item versions are append-only, and rows above a namespace's revision counter
// are invisible. No write transaction covers more than one batch of items, and
// none waits on anything but the database. Every transaction on an import first
// locks the import's row and checks its phase (the guard), then locks namespaces
// in id order.
//
// It words nothing for people or other systems: a Reporter does.
//
// An error from a write does not mean that it did not happen: the reply to a
// commit can be lost. Every step of an import can therefore be repeated safely.
package store
