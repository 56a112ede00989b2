// Package sheet is what the spreadsheet formats share: finding the header, matching
// cells to fields, and the limits of a file. A format gives it records, and it yields
// changes.
//
// A cell arrives as the person sees it, or its change carries a fault, or the file is
// refused: nothing is shortened or guessed. No message quotes a data cell, which may be
// a secret. It does not trim or validate what cells say.
package sheet
