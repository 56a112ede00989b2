// Package bundle reads what other config servers hold: a folder laid out for Spring Cloud Config, and the
// exports of Apollo, Nacos and Consul. A folder arrives as a zip.
//
// Every file is mapped to namespaces, or named as skipped, within the bound on warnings. Nothing is written
// to disk, and no message quotes a value.
package bundle
