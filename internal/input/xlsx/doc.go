// Package xlsx reads workbooks. It surveys a workbook for damage and for what passes a
// limit before it yields anything, and gives each cell as a spreadsheet would show it.
package xlsx
