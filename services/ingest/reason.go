package ingest

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/model"
)

// maxRemark bounds a reason or a comment, in characters.
const maxRemark = 1000

// ReasonQuery is taken by every route that changes configuration.
type ReasonQuery struct {
	Reason string `query:"reason" doc:"Why the change is made, in at most 1,000 characters"`
}

// Resolve implements huma.Resolver, so that no route can forget the check.
func (q *ReasonQuery) Resolve(huma.Context) []error {
	if err := model.InvalidRequest(remarkFaults("reason", q.Reason)...); err != nil {
		return []error{err}
	}
	return nil
}

// remarkFaults lists what is wrong with a reason or a comment.
func remarkFaults(field, text string) []model.Fault {
	unprintable := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	switch {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable):
		return []model.Fault{model.Say("bad_remark",
			"must be UTF-8 text with no control characters; check the terminal's encoding").In(field)}
	case utf8.RuneCountInString(text) > maxRemark:
		return []model.Fault{model.Say("long_remark", "is longer than 1,000 characters; shorten it, or link to the rest").In(field)}
	}
	return nil
}
