// Package e2e tests the real binary, as separate processes, with the tools that its
// users have: the command line, kcat and Apache's Java client.
package e2e
