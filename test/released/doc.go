// Package released checks that today's binary can carry on with what a release stored.
//
// Each folder testdata/formatN holds an embedded data folder and a MySQL dump with its blobs. A release's own
// binary made them from testdata/inputs, through pin.sh, and they are never made again. The tests use only the
// binary and the public client, and ignore fields that the release did not have.
package released
