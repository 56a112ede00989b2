// Package sheet reads import files (xlsx, CSV, TSV) into rows of text, and
// writes the template and the fix-it workbook.
//
// A cell arrives as the person sees it, or its row carries a Fault, or the file
// is refused: nothing is shortened or guessed. Files are streamed, and input
// past a limit is refused before it can exhaust memory. No message quotes a
// data cell, which may be a secret.
//
// It does not trim or validate what cells say, and does not limit how many
// files are read at once.
package sheet
