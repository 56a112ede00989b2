// Package retention tests what retention removes and what it keeps, in a running node.
package retention
