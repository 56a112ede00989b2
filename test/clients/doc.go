// Package clients tests Sluice with other systems' clients. The tests under the build tag stack use Spring's own
// client, Bus and Config Server, and Apollo's client, which Maven fetches. The others speak Spring's protocol to an embedded node.
package clients
