// Package spring tests Sluice as a Spring Cloud Config server. The tests under the build tag stack use Spring's own
// client, Bus and Config Server, which Maven fetches. The others speak the protocol to an embedded node.
package spring
