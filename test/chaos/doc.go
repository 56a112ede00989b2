// Package chaos tries to break Sluice's guarantees. Its tests run the real binary under
// recorded traffic, inject faults, and have package history judge the record.
//
// A seed fixes the faults, their order and each sender's rows, but not the timing, so a
// failure may take several runs to come back. A fault that does not fire fails the run.
// docs/guarantees.md lists the faults.
package chaos
