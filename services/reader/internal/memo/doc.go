// Package memo holds immutable values under a byte budget, and builds each once for all who want it.
//
// The budget covers values that are being built or are in use, as well as idle ones. So a slow user can
// keep a value from being evicted, but cannot make the cache outgrow its budget.
package memo
