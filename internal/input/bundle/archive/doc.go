// Package archive reads the files of a zip that nobody vouches for, or one file as if it were in a zip.
//
// A path is only ever a label: nothing is written to disk. The number of entries, the depth of paths and
// the bytes unzipped are bounded, and checked before anything is unzipped.
package archive
