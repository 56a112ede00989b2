// Package api tests all the services together, through HTTP and events. The same
// tests run on the embedded default and, with the build tag stack, on MySQL and Kafka.
package api
