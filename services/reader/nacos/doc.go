// Package nacos is the adapter for Nacos's clients: login, get and listen, over HTTP for 1.x and over gRPC for later ones.
//
// A client deletes its own copy of what is not found, so nothing else is ever answered so.
package nacos
