// Package ops tests what the person on call relies on: the deployment files, metrics,
// alerts, logs, doctor, shutdown, migration, and backup and restore.
//
// The tests with the stack tag also need prometheus, promtool and kubectl, which
// deploy/tool.sh finds or installs. No test starts a container.
package ops
