// Package single reads one config file into one namespace: its keys, or the whole of it as one item.
// It holds the whole file, and yields nothing until all of it has been parsed.
package single
