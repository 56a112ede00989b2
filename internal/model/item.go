package model

import (
	"strings"
	"time"
)

// Item is one version of a key. The zero Version means that the key never existed.
type Item struct {
	Key, Value, Description    string
	Version                    int64
	Position                   Position
	HotReload, Secret, Deleted bool
	Form                       Form
}

// Live reports whether the key exists at this version.
func (i *Item) Live() bool { return i.Version > 0 && !i.Deleted }

// SameAs reports whether two versions leave a key alike.
func (i *Item) SameAs(other *Item) bool {
	if !i.Live() || !other.Live() {
		return i.Live() == other.Live()
	}
	alike := *other
	alike.Version = i.Version
	return *i == alike
}

// PublishedItem is an item with the import that published it.
type PublishedItem struct {
	Item
	ImportID, Operator string
	CreatedAt          time.Time
}

// Staged is an item on its way into a namespace. Its Version is the next revision.
type Staged struct {
	NamespaceID int64
	Item
	// Replaces is the key's version before this one, or 0. It is stored because MySQL can find
	// it only by reading the key's history, which for a report of every change is quadratic.
	Replaces int64
	// NewlySecret is true of a secret that replaces a public version.
	NewlySecret bool
}

// ListOf returns hosts for hosts[0].port, and the key itself if it is in no list.
func ListOf(key string) string {
	for start := 0; ; {
		open := strings.IndexByte(key[start:], '[')
		if open < 0 {
			return key
		}
		start += open + 1
		if rest := strings.TrimLeft(key[start:], "0123456789"); rest != key[start:] && strings.HasPrefix(rest, "]") {
			return key[:start-1]
		}
	}
}
