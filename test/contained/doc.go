// Package contained gives a real ingest process inputs that are small to send and
// huge to hold, several at once, and checks its peak memory and a bystander's work.
package contained
