// Package input turns an uploaded file into changes. It picks the format by the name,
// or else by the content, and each format has a folder of its own below this one.
//
// Files are streamed, and input past a limit is refused before it can exhaust memory.
// It does not validate what a change says, and does not limit how many files are read at once.
package input
