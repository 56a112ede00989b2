package node

func (w *wiring) addConsole() error { return nil }
