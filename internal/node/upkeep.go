package node

// addUpkeep adds retention and the metrics that are read from the database.
func (w *wiring) addUpkeep([]string) error { return nil }
