package model

import "time"

// Item is one version of a key. The zero Version means that the key never existed.
type Item struct {
	Key, Value, Description    string
	Version                    int64
	HotReload, Secret, Deleted bool
}

// Live reports whether the key exists at this version.
func (i *Item) Live() bool { return i.Version > 0 && !i.Deleted }

// SameAs reports whether two versions leave a key alike.
func (i *Item) SameAs(other *Item) bool {
	if !i.Live() || !other.Live() {
		return i.Live() == other.Live()
	}
	return i.Value == other.Value && i.Description == other.Description && i.HotReload == other.HotReload && i.Secret == other.Secret
}

// PublishedItem is an item with the import that published it.
type PublishedItem struct {
	Item
	ImportID, Operator string
	CreatedAt          time.Time
}
