// Package spring is the adapter for Spring Cloud Config: which layers a request means, and how they are written.
//
// It resolves ${placeholders} only in a plain file, and decrypts no {cipher} values.
package spring
