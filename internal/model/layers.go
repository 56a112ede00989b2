package model

import "slices"

// Layers are a way of reading, with no storage of their own.
const (
	// SharedApp holds what all apps share.
	SharedApp = "application"
	// BaseEnv holds what all envs share.
	BaseEnv = "base"
)

// Layers returns the namespaces that make up an app's configuration in some envs. A later
// one wins. The names must be canonical. One that would come twice comes at its last place.
func Layers(app string, envs []string) (layers []Name) {
	for _, env := range slices.Concat([]string{BaseEnv}, envs) {
		for _, layer := range []Name{{SharedApp, env}, {app, env}} {
			layers = append(slices.DeleteFunc(layers, func(earlier Name) bool { return earlier == layer }), layer)
		}
	}
	return layers
}
