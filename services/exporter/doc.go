// Package exporter streams registered reports to xlsx, CSV or PDF, at once or as tasks.
//
// A request is checked whole before any work, and again when its task runs. A file
// holds every matching row, or says that it was cut at maxRows, or does not exist: it
// is spooled before any of it is sent or stored. A task settles exactly once, whichever
// process accepted it, and any process can serve its download.
//
// A retry starts again from the first row, on the data as it is then.
package exporter
