// Package secret decides which values are hidden from a caller who has not asked to reveal them.
package secret
