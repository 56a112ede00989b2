package node

import "github.com/sluice/sluice/internal/console"

func (w *wiring) addConsole() error {
	console.Mount(w.mux)
	return nil
}
