// Package events is Sluice's public contract: the CloudEvents that it reads and
// writes, and the types that those events share with the HTTP API.
//
// Within v1, fields are only ever added, so readers must ignore fields that they
// do not know. Events are delivered at least once; a repeat keeps its id.
package events
