// Package flat turns the text of a YAML, JSON, TOML, properties or .env file into flat keys and values.
//
// Keys are flattened as Spring Boot flattens them. Values stay as they are written, and nothing is
// expanded. No error or warning quotes a value. It knows nothing of namespaces, profiles or encodings.
package flat
