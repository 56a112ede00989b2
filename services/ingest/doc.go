// Package ingest is the pipeline that takes a change as far as the store: accept, validate, plan, send.
//
// An edit, or an event that fits one batch, is planned and published here in one transaction. Any other import is in
// the database before anyone is told that it was accepted, any ingest process can carry it on, and an applier publishes
// it. No transaction is open while a file is parsed or a batch is sent.
//
// Its routes are in package api, where rows come from is in source, and what became of them is in outcome.
package ingest
