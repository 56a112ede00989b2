// Package apollo is the adapter for Apollo's clients.
//
// A caller proves itself with a signature and not a token, and is then a principal like any other.
package apollo
