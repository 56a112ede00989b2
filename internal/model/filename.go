package model

import "regexp"

// A sheet's name cannot hold a slash.
var fileName = regexp.MustCompile(`(?i)/|\.(ya?ml|json|properties|env)$|^\.env\.`)

// IsFileName reports whether an Origin's Sheet names a config file. It decides only how the place is worded.
func IsFileName(name string) bool { return fileName.MatchString(name) }
