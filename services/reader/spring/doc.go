// Package spring is the Spring Cloud Config protocol: which layers a request means, and how they are written.
//
// It does no I/O of its own and checks no grant. It serves values as they are stored: it neither
// resolves ${placeholders} nor decrypts {cipher} values.
package spring
