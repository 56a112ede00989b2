package ingest

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

// CheckOptions lists what is wrong with an import's options.
func (s *Service) CheckOptions(o events.ImportOptions) (faults []model.Fault) {
	add := func(field string, err error) {
		if err != nil {
			faults = append(faults, model.MessageOf(err).In(field))
		}
	}
	if !slices.Contains([]string{"", events.OnExistingOverwrite, events.OnExistingSkip, events.OnExistingFail}, o.OnExisting) {
		add("onExisting", model.Say("bad_on_existing", "must be overwrite, skip or fail"))
	}
	faults = append(faults, OptionalNameFaults(o.App, o.Env)...)
	if len(o.Sheet) > 255 {
		add("sheet", model.Say("long_sheet_name", "is longer than any sheet's name"))
	}
	if o.Encoding != "" {
		add("encoding", text.CheckEncoding(fmt.Sprintf("%.64s", o.Encoding)))
	}
	add("format", input.CheckFormat(o.Format))
	if len(o.Profiles) > 255 {
		add("profiles", model.Say("long_profiles", "is longer than 255 bytes; list only the profiles that end a file's name"))
	}
	if len(o.Set) > 1000 || !utf8.ValidString(o.Set) {
		add("set", model.Say("bad_set", "must be text of at most 1,000 bytes; choose a shorter name"))
	}
	faults = append(faults, RemarkFaults("reason", o.Reason)...)
	faults = append(faults, model.ReleaseFaults(o.Release, time.Now())...)
	if o.CallbackURL != "" {
		add("callbackUrl", s.Callbacks.Check(o.CallbackURL))
	}
	return faults
}

// OptionalNameFaults lists what is wrong with an app and an env that may each be left out.
func OptionalNameFaults(app, env string) (faults []model.Fault) {
	if app != "" {
		faults = NameFaults("app", model.FieldApp, app)
	}
	if env != "" {
		faults = append(faults, NameFaults("env", model.FieldEnv, env)...)
	}
	return faults
}

// NameFaults lists what is wrong with an app or an env in a field.
func NameFaults(field string, kind model.Field, name string) (faults []model.Fault) {
	for _, f := range plan.CheckName(kind, model.Canonical(name)) {
		f.Field = field
		faults = append(faults, f)
	}
	return faults
}

// maxRemark bounds a reason or a comment, in characters.
const maxRemark = 1000

// RemarkFaults lists what is wrong with a reason or a comment.
func RemarkFaults(field, text string) []model.Fault {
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
