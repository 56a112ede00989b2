package plan

import (
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// checkInclude fails a row that sets layers.IncludeKey where it would do nothing, or to what its operator may not read.
func (t *Table) checkInclude(in model.Name, r *Row) {
	if model.ListOf(r.Key) != layers.IncludeKey {
		return
	}
	key, value := model.FieldKey.String(), model.FieldValue.String()
	apps := layers.ParseIncludes(r.Value)
	switch {
	case r.Key != layers.IncludeKey:
		r.Fail(key, "bad_include.list", "sluice.include is one value, and not a list; write the apps with commas between them")
	case in.Env != model.BaseEnv || in.App == model.SharedApp:
		r.Fail(key, "bad_include.place", "sluice.include counts only in the env base of an app other than application; move it there")
	case r.Secret:
		r.Fail(model.FieldSecret.String(), "bad_include.secret", "sluice.include cannot be a secret; leave it public")
	case len(apps) > layers.MaxIncludes:
		r.Fail(value, "bad_include.too_many", "sluice.include may name "+strconv.Itoa(layers.MaxIncludes)+" apps; name fewer",
			"limit", strconv.Itoa(layers.MaxIncludes))
	case slices.Contains(apps, in.App):
		r.Fail(value, "bad_include.itself", "an app cannot include itself; remove its name")
	default:
		t.checkIncluded(r, apps)
	}
}

func (t *Table) checkIncluded(r *Row, apps []string) {
	for _, app := range apps {
		if faults := CheckName(model.FieldApp, app); faults != nil {
			r.Fail(model.FieldValue.String(), "bad_include.name",
				"sluice.include holds something that is not an app's name; write the apps with half-width commas between them")
			return
		}
		if base := layers.BaseOf(app); !t.Operator.Can(auth.Read, base.App, base.Env) {
			r.Fail(model.FieldValue.String(), "include_unreadable",
				"including an app needs the read grant on "+base.String()+"; ask an administrator for it", "namespace", base.String())
		}
	}
}
