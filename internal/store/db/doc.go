// Package db runs SQL on MySQL or SQLite for the store and the packages beneath it.
//
// Each query is written once, with markers such as {now} for what the engines spell differently. An error that
// trying again may cure is a model.ErrUnavailable. An error from a write does not mean that it did not happen.
package db
