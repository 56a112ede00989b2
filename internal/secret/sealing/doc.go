// Package sealing gives a process its installation's data keys, and rekeys an installation.
//
// The master key is called only here: at a process's start, and by Rekey. Rekey can run
// beside the services, and can be killed and run again at any point.
package sealing
