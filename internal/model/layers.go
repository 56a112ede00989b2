package model

// Layers are a way of reading, with no storage of their own.
const (
	// SharedApp holds what all apps share.
	SharedApp = "application"
	// BaseEnv holds what all envs share.
	BaseEnv = "base"
)

// The kinds of client.
const (
	ClientAPI    = "api"
	ClientSpring = "spring"
	ClientApollo = "apollo"
	ClientNacos  = "nacos"
)
