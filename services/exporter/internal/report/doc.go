// Package report is the registry of reports, and turns a request into a Plan.
//
// A Plan exists only if the request is valid and permitted, and it always carries
// the caller's scope. The SQL made from it takes its names from the registry and
// binds every value. Nothing here touches a database.
package report
