// Package retention removes what has outlived its use: previews that nobody
// applied, uploads, plans, ledgers, export files and, if asked, old versions.
//
// It never removes a live item, a revision whose event is unsent, or a file of work
// that can still run. It works in short steps with pauses between, and a pass that is
// cut short is finished by the next. It leaves the inbox alone, and keeps the records
// of imports and tasks, which are what recognises a repeated request.
package retention
