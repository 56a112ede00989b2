package api

import (
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/ingest"
)

// ReasonQuery is taken by every route that changes configuration.
type ReasonQuery struct {
	Reason string `query:"reason" doc:"Why the change is made, in at most 1,000 characters"`
}

// Resolve implements huma.Resolver, so that no route can forget the check.
func (q *ReasonQuery) Resolve(huma.Context) []error {
	q.Reason = strings.TrimSpace(q.Reason)
	if err := model.InvalidRequest(ingest.RemarkFaults("reason", q.Reason)...); err != nil {
		return []error{err}
	}
	return nil
}

// Period narrows a list to some time.
type Period struct {
	Since string `query:"since" doc:"From this time on: RFC 3339, or an age such as 2h or 7d"`
	Until string `query:"until" doc:"Before this time"`
}

// parse returns the zero time for an end that is open.
func (p Period) parse() (since, until time.Time, faults []model.Fault) {
	now := time.Now()
	parse := func(field, text string) time.Time {
		at, err := model.ParseTime(text, now)
		if err != nil && text != "" {
			faults = append(faults, model.MessageOf(err).In(field))
		}
		return at
	}
	since, until = parse("since", p.Since), parse("until", p.Until)
	return since, until, faults
}

// ForceQuery is the input that overrules the objections to a change.
type ForceQuery struct {
	Force bool `query:"force" doc:"Go ahead even if the change empties a secret, cuts applications off, or includes an unknown app"`
}
