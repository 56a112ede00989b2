// Package signin speaks OpenID Connect: it verifies the tokens of people and workloads, and takes the console
// and the command line through the code flow with PKCE.
//
// It keeps no session, so any process can serve any step. A provider is first reached when one of its tokens
// comes, and its keys are remembered while it is down. It cannot revoke a token: one that the provider has
// signed is good until it expires, for whatever the settings then grant to its claims.
package signin
