// Package single reads one YAML, JSON, properties or .env file into one namespace.
// It holds the whole file, and yields nothing until all of it has been parsed.
package single
