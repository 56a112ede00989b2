// Package auth says who a token or an event source is, and what they may do.
// HTTP, events and the console all ask the same Principal.
//
// It does not prove that an event's source is genuine: the broker's ACLs do.
package auth
