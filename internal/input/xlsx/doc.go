// Package xlsx reads workbooks, and gives each cell as a spreadsheet would show it.
//
// Each sheet's XML is parsed once, into a temporary file of rows. They are yielded from there, because
// a sheet's merged ranges and its checksum come after its rows: a damaged workbook yields none.
package xlsx
