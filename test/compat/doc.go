// Package compat checks that nothing a program could rely on in the last release has been lost. Additions pass.
//
// The tests compare the commands and flags, settings, metrics, event documents and migrations with the snapshot in
// testdata/release. check.sh does the same for pkg and the OpenAPI document, with tools that it installs, and
// pin.sh takes a new snapshot. Only names and shapes are checked, not what they do.
package compat
