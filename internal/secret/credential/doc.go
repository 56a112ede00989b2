// Package credential recognises passwords and keys by their names and by the shapes that they stand in. It can miss one.
//
// Its work grows no faster than the text. It decides nothing: package secret does.
package credential
