package node

import "github.com/sluice/sluice/services/reader/instances"

// addInstances adds the routes that list instances, and returns the tracker that the reader tells of its callers.
func (w *wiring) addInstances() *instances.Tracker {
	tracker := instances.New(instances.Config{Store: w.Store, Log: w.Log.With("service", Reader)})
	tracker.Routes(w.api)
	w.workers = append(w.workers, tracker.Run)
	return tracker
}
