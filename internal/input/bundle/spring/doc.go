// Package spring reads files that are laid out for Spring Cloud Config.
//
// Spring stacks documents, and Sluice stacks namespaces. The documents are put in Spring's order, and what
// Spring would never use is left out, so that each key is set once in a namespace. Where the two stacks would
// still give an application different values, a warning or a failed row names the key.
package spring
