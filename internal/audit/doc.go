// Package audit records who did what. A change is recorded by the store, in the transaction
// that makes it. Everything else is recorded here, before it takes effect: if the record
// cannot be written, the caller must not go on.
//
// Refusals are the exception. They are bounded, and one that cannot be recorded is still refused.
package audit
