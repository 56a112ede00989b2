// Package rollout takes rollouts from step to step, and wakes schedules when their time comes.
//
// It chooses each step's instances, watches them and the health checks, and never advances by itself on what it cannot see.
// It publishes nothing: a rollout's last step, like a schedule, goes back into ingest's pipeline.
package rollout
