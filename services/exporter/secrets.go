package exporter

import (
	"errors"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// secretValues masks or opens the values in the pages of a report on configuration.
type secretValues struct {
	viewer *secret.Viewer
	keys   *secret.Keys
	// These are columns of a page, or -1 for one that the report lacks.
	app, env, key, outcome, secret, oldSecret, secretNow, secretChange int
	// shown is how many columns are exported.
	shown int
	// values has the old one before the new.
	values []valueColumn
}

type valueColumn struct {
	at, sealedIn int
	// absentWhen is the outcome of a change that has no such value.
	absentWhen string
}

func newSecretValues(p *report.Plan, viewer *secret.Viewer, keys *secret.Keys) *secretValues {
	s := &secretValues{
		viewer: viewer, keys: keys, app: p.Column("app"), env: p.Column("env"), key: p.Column("key"), outcome: p.Column("outcome"),
		secret: p.Column("secret"), oldSecret: p.Column("oldSecret"), secretNow: p.Column("secretNow"),
		secretChange: p.Column("secretChange"), shown: p.Shown,
	}
	for _, field := range [][2]string{{"value", ""}, {"oldValue", "added"}, {"newValue", "deleted"}} {
		if at := p.Column(field[0]); at >= 0 && p.Report.Secrets {
			s.values = append(s.values, valueColumn{at, p.Column(field[0] + "SealedIn"), field[1]})
		}
	}
	return s
}

func (s *secretValues) rewrite(page *table.Page) error {
	for row := 0; row < page.Rows() && len(s.values) > 0; row++ {
		r := secretRow{s, page, row}
		if err := r.sayChange(); err != nil {
			return err
		}
		for _, column := range s.values {
			if err := r.rewriteCell(column); err != nil {
				return err
			}
		}
	}
	return nil
}

// secretRow is one row of a page.
type secretRow struct {
	*secretValues
	page *table.Page
	row  int
}

func (r secretRow) text(at int) string { return string(r.page.Cell(r.row, at)) }

func (r secretRow) holds(at int, text string) bool {
	return at >= 0 && string(r.page.Cell(r.row, at)) == text
}

func (r secretRow) set(at int, text string) {
	start := len(r.page.Data)
	r.page.Data = append(r.page.Data, text...)
	r.page.Set(r.row, at, start)
}

func (r secretRow) facts() secret.Facts {
	return secret.Facts{Flagged: r.holds(r.secret, "true"), OtherSide: r.holds(r.oldSecret, "true"), KeyNow: r.holds(r.secretNow, "true")}
}

func (r secretRow) open(column valueColumn) (string, error) {
	namespaceID, err := strconv.ParseInt(r.text(column.sealedIn), 10, 64)
	if err != nil || namespaceID == 0 {
		return r.text(column.at), err
	}
	return r.keys.OpenValue(namespaceID, r.text(r.key), r.text(column.at))
}

// sayChange fills in what an update did to a secret. The values must still be as stored.
func (r secretRow) sayChange() error {
	if r.secretChange < 0 || !r.holds(r.outcome, "updated") || !r.facts().Secret() {
		return nil
	}
	before, beforeErr := r.open(r.values[0])
	after, afterErr := r.open(r.values[1])
	r.set(r.secretChange, string(secret.ChangeOf(before, after)))
	return errors.Join(beforeErr, afterErr)
}

func (r secretRow) rewriteCell(column valueColumn) error {
	facts := r.facts()
	if column.at >= r.shown || (r.holds(column.sealedIn, "0") && !facts.Secret()) || r.holds(r.outcome, column.absentWhen) {
		return nil
	}
	if r.viewer.Hides(model.Name{App: r.text(r.app), Env: r.text(r.env)}, facts) {
		r.set(column.at, model.Mask)
		return nil
	}
	value, err := r.open(column)
	r.set(column.at, value)
	return err
}
