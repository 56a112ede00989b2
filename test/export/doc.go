// Package export tests the exporter through its API and its events.
//
// The tests that take an engine run on the embedded default and, with the tag stack,
// on MySQL and Kafka too. That tag also adds those that need MySQL's own behaviour,
// the real binary, pdftotext with a Chinese font, or SeaweedFS.
package export
