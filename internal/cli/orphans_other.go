//go:build unix && !linux

package cli

func adoptOrphans(bool) {}
