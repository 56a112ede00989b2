// Package layers says what an application receives. It answers three questions, and nothing else answers them:
//
//   - Stack: which namespaces does a read see, in which order?
//   - Merge: what do those give together?
//   - Reach: which apps and envs can see a namespace, by any protocol?
//
// It does no I/O of its own. Every name that it takes is canonical.
package layers
