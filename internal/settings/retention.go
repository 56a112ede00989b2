package settings

// Retention says how long finished work is kept.
type Retention struct{}

func defaultRetention() Retention { return Retention{} }

func (Retention) validate() error { return nil }
