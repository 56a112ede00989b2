// Package sealing gives a process its installation's data keys, seals what an earlier release stored in the clear, and
// moves to a new master key.
//
// The master key is called only here: at a process's start, and by Rewrap. Everything here can run
// beside the services, and can be killed and run again at any point.
package sealing
