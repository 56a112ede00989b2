// Package ops tests what the person on call relies on: the deployment files, metrics,
// alerts, logs, doctor, shutdown, migration, and backup and restore.
//
// The tests with the stack tag also need prometheus and promtool on PATH, and kubectl,
// which deploy/tool.sh installs if it is missing. No test starts a container.
package ops
