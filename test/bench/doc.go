// Package bench measures Sluice beside the alternatives, on the local stack, and
// prints medians and ratios. It runs under the build tag bench (`make bench`).
//
// It fails when work goes wrong, never because something was slow.
package bench
