package settings

// Export tunes the exporter service.
type Export struct{}

func defaultExport() Export { return Export{} }

func (Export) validate() error { return nil }
