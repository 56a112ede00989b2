// Package reading is what the formats of package bundle share while they read one input: its options, its
// text, the changes that it yields and its warnings.
package reading
