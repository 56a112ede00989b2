// Package apollo speaks the protocol of Apollo's clients, as a thin adapter over the reader.
//
// A caller proves itself with a signature and not a token, and is then a principal like any other.
package apollo
