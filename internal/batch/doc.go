// Package batch is the stored and sent form of a plan. It cuts a plan's rows into
// pieces, and the same bytes are a piece of the stored plan and a Kafka message.
//
// Whatever a release has written stays readable: the structs in v1.go are frozen, and
// testdata holds bytes from each format. The encoding has a checksum and carries secret
// values. Each piece is sealed whole.
package batch
