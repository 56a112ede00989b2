package settings

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Rollouts says how a rollout's health is judged.
type Rollouts struct {
	// Prometheus is the URL of the server that the checks ask. It may hold a user and a password.
	Prometheus string  `yaml:"prometheus" env:"ROLLOUTS_PROMETHEUS"`
	Checks     []Check `yaml:"checks" env:"-"`
}

// Check fails while its query returns a row.
type Check struct {
	Name string `yaml:"name"`
	// App and Env are patterns of the instances that it covers. An empty one fits all.
	App string `yaml:"app"`
	Env string `yaml:"env"`
	// Query has $app and $env for theirs.
	Query string `yaml:"query"`
}

const maxChecks = 100

func (r Rollouts) validate(check func(ok bool, message string)) {
	server, err := url.Parse(r.Prometheus)
	isURL := err == nil && (server.Scheme == "http" || server.Scheme == "https") && server.Host != ""
	check(isURL || r.Prometheus == "", "rollouts.prometheus must be an http or https URL, such as http://prometheus:9090")
	check(r.Prometheus != "" || len(r.Checks) == 0, "rollouts.checks need rollouts.prometheus, the URL of the server to ask")
	check(len(r.Checks) <= maxChecks, "rollouts.checks may have at most 100; cover several apps with one, through a pattern and $app")
	for i, c := range r.Checks {
		which := fmt.Sprintf("rollouts.checks[%d]", i)
		isNew := !slices.ContainsFunc(r.Checks[:i], func(earlier Check) bool { return earlier.Name == c.Name })
		check(c.Name != "" && len(c.Name) <= 64 && isNew, which+" needs a name of its own, of at most 64 bytes")
		check(strings.TrimSpace(c.Query) != "", which+" needs a query, which returns a row while something is wrong")
		for _, variable := range queryVariable.FindAllString(c.Query, -1) {
			check(variable == "$app" || variable == "$env", which+" has "+variable+" in its query; only $app and $env are filled in")
		}
	}
}

// A misspelt variable would match no series, and so make a check that cannot fail.
var queryVariable = regexp.MustCompile(`\$\{?[A-Za-z]+`)
