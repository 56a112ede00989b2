// Package workbook writes the workbooks that people type into: the template and the
// fix-it workbook. Importing one gives back exactly the text that was written.
package workbook
