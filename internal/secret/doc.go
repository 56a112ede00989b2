// Package secret is the one place that decides which keys are secret and who is shown a
// value, and that seals and opens what is stored.
//
// Being secret belongs to the key, and outlives its deletion. It ends only when a principal
// with the reveal grant says so. Sealing is Tink's, under a data key that a master key wraps.
// It does not hide keys, descriptions or the length of a value.
package secret
