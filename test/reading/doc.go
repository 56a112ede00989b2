// Package reading tests how applications read: snapshots, watchers, deltas, layers and staleness.
// It runs on the embedded default, and under the build tag stack on MySQL and Kafka.
package reading
