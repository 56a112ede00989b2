package exporter

import (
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
	app, env, key, outcome, secret, oldSecret, secretNow int
	values                                               []valueColumn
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
	}
	for field, absentWhen := range map[string]string{"value": "", "oldValue": "added", "newValue": "deleted"} {
		if at := p.Column(field); at >= 0 && p.Report.Secrets {
			s.values = append(s.values, valueColumn{at, p.Column(field + "SealedIn"), absentWhen})
		}
	}
	return s
}

func (s *secretValues) rewrite(page *table.Page) error {
	for _, column := range s.values {
		for row := range page.Rows() {
			if err := s.rewriteCell(page, row, column); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *secretValues) rewriteCell(page *table.Page, row int, column valueColumn) error {
	holds := func(at int, text string) bool { return at >= 0 && string(page.Cell(row, at)) == text }
	facts := secret.Facts{Flagged: holds(s.secret, "true"), OtherSide: holds(s.oldSecret, "true"), KeyNow: holds(s.secretNow, "true")}
	inTheClear := holds(column.sealedIn, "0")
	if (inTheClear && !facts.Secret()) || holds(s.outcome, column.absentWhen) {
		return nil
	}
	value := model.Mask
	name := model.Name{App: string(page.Cell(row, s.app)), Env: string(page.Cell(row, s.env))}
	if !s.viewer.Hides(name, facts) {
		if inTheClear {
			return nil
		}
		namespaceID, err := strconv.ParseInt(string(page.Cell(row, column.sealedIn)), 10, 64)
		if err != nil {
			return err
		}
		if value, err = s.keys.OpenValue(namespaceID, string(page.Cell(row, s.key)), string(page.Cell(row, column.at))); err != nil {
			return err
		}
	}
	start := len(page.Data)
	page.Data = append(page.Data, value...)
	page.Set(row, column.at, start)
	return nil
}
