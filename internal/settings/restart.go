package settings

import "reflect"

// NeedRestart returns the top-level keys in which next differs from s, apart from what a running process reloads.
func (s *Settings) NeedRestart(next Settings) (keys []string) {
	next.Principals, next.OIDC, next.Rules, next.Protect = s.Principals, s.OIDC, s.Rules, s.Protect
	next.Export.Reports = s.Export.Reports
	before, after := reflect.ValueOf(*s), reflect.ValueOf(next)
	for i := range before.NumField() {
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			keys = append(keys, before.Type().Field(i).Tag.Get("yaml"))
		}
	}
	return keys
}
