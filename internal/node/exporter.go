package node

func (w *wiring) addExporter() error { return nil }
