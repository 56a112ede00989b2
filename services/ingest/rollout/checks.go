package rollout

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"
	promql "github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
)

const (
	queriesAtOnce = 8
	// checkWithin bounds all of one rollout's queries together.
	checkWithin = 10 * time.Second
)

// Checks asks Prometheus about the health of applications. The zero value has no checks.
type Checks struct {
	all    []settings.Check
	server prometheus.API
}

// NewChecks returns the checks of some settings.
func NewChecks(s settings.Rollouts) (Checks, error) {
	client, err := api.NewClient(api.Config{Address: s.Prometheus})
	if err != nil {
		return Checks{}, errors.New("rollouts.prometheus is not a URL") // the cause could quote its password
	}
	return Checks{all: s.Checks, server: prometheus.NewAPI(client)}, nil
}

// query is a check, for one app in one env.
type query struct {
	check, text string
	reader      model.Name

	state events.CheckState
	cause error
}

// An instance names its app itself, and must not be able to end the string that the name is put in.
var inString = strings.NewReplacer(`\`, `\\`, `"`, `\x22`, `'`, `\x27`, "`", `\x60`)

// queries returns those that cover some apps and envs, each once.
func (c Checks) queries(readers []model.Name) (queries []query) {
	for _, check := range c.all {
		seen := map[string]bool{}
		for _, reader := range readers {
			text := strings.NewReplacer("$app", inString.Replace(reader.App), "$env", inString.Replace(reader.Env)).Replace(check.Query)
			if layers.Covers(model.Choice(check.App, check.Env), reader) && !seen[text] {
				seen[text], queries = true, append(queries, query{check: check.Name, text: text, reader: reader})
			}
		}
	}
	return queries
}

// health is what the checks say of a rollout.
type health struct {
	checks []events.Check
	// failed is set if a check has failed, and blind if one has no result.
	failed, blind model.Message
}

// run asks all that covers some apps and envs.
func (c Checks) run(ctx context.Context, readers []model.Name, now time.Time) (h health) {
	ctx, cancel := context.WithTimeout(ctx, checkWithin)
	defer cancel()
	queries := c.queries(readers)
	var asking errgroup.Group
	asking.SetLimit(queriesAtOnce)
	for i := range queries {
		asking.Go(func() error {
			queries[i].state, queries[i].cause = c.ask(ctx, queries[i].text)
			return nil
		})
	}
	_ = asking.Wait() // each query has its own cause
	for _, q := range queries {
		h.add(q, now)
	}
	return h
}

func (c Checks) ask(ctx context.Context, text string) (events.CheckState, error) {
	value, warnings, _, err := c.server.Query(ctx, text, time.Time{}, prometheus.WithLimit(1))
	rows, isRows := value.(promql.Vector)
	switch request, ofRequest := errors.AsType[*url.Error](err); {
	case ofRequest:
		return events.CheckUnknown, request.Err // its URL is not for everyone who may see the import
	case err != nil:
		return events.CheckUnknown, err
	case !isRows:
		return events.CheckUnknown, model.Say("check_not_rows", "its query does not give an instant vector")
	case len(rows) > 0:
		return events.CheckFailed, nil
	case len(warnings) > 0: // the row that would have failed it may be among those that are missing
		return events.CheckUnknown, errors.New(warnings[0])
	}
	return events.CheckPassing, nil
}

var fromBestToWorst = []events.CheckState{events.CheckPassing, events.CheckUnknown, events.CheckFailed}

// add takes in a query's result. Those of one check come together, and the worst counts.
func (h *health) add(q query, now time.Time) {
	if len(h.checks) == 0 || h.checks[len(h.checks)-1].Name != q.check {
		h.checks = append(h.checks, events.Check{Name: q.check, State: events.CheckPassing, Time: now})
	}
	check := &h.checks[len(h.checks)-1]
	check.State = fromBestToWorst[max(slices.Index(fromBestToWorst, check.State), slices.Index(fromBestToWorst, q.state))]
	switch {
	case q.state == events.CheckFailed && h.failed.Text == "":
		h.failed = model.Say("check_failed", "aborted, because the check {check} failed for {namespace} at {time}; "+
			"nothing was published, and its instances get the published values again",
			"check", q.check, "namespace", q.reader, "time", now.UTC().Format(time.RFC3339))
	case q.state == events.CheckUnknown && h.blind.Text == "":
		h.blind = model.Say("check_unknown", "Prometheus gives no result for the check {check} ({cause}); "+
			"see to that server, or to rollouts in the settings", "check", q.check, "cause", shortened(q.cause))
	}
}

func shortened(cause error) model.Message {
	m := model.MessageOf(cause)
	m.Text = model.Printable(m.Text, 200)
	return m
}
