// Package manual tests the README and the pages under docs: their links, and the tutorial's commands.
package manual
