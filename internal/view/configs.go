package view

import (
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// Namespace returns a namespace at its revision.
func Namespace(ns model.Namespace) events.NamespaceRef {
	return events.NamespaceRef{App: ns.App, Env: ns.Env, Revision: ns.Revision}
}

// Item returns an item as the API shows it, without its value if hide is set.
func Item(item *model.Item, importID string, hide bool) events.Item {
	shown := events.Item{
		Key: item.Key, Deleted: item.Deleted, Masked: hide && !item.Deleted, Description: item.Description,
		HotReload: item.HotReload, Secret: item.Secret, Version: item.Version, ImportID: importID,
	}
	if !hide && !item.Deleted {
		shown.Value = new(item.Value)
	}
	return shown
}

// Masked returns a key's newest version as anyone who may read it is shown it.
func Masked(item *model.PublishedItem) events.Item {
	return Item(&item.Item, item.ImportID, secret.Facts{Flagged: item.Secret}.Secret())
}
