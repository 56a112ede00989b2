// Package spring is the adapter for Spring Cloud Config: which layers a request means, and how they are written.
//
// It serves values as they are stored: it neither resolves ${placeholders} nor decrypts {cipher} values.
package spring
